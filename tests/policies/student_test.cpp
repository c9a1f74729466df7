#include <deft/policy.hpp>
#include <deft/services/point_cloud.hpp>
#include <nn/model.hpp>
#include <nn/storage.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

/// A small student, and observations whose clouds start with two points of padding.
struct SmallStudent {
  static constexpr int points = 700;  // Enough to need several groups.

  explicit SmallStudent(bool layer_norm, const std::string& name = "mlp")
      : network(
            catalog(), name,
            {Network::Role::student,
             layout,
             2,
             {7},
             "elu",
             Options(Json{{"point_layers", {6, 8}}, {"features", 5}, {"layer_norm", layer_norm}})}),
        parameters(network.end()) {
    for (float& value : parameters) value = 0.5F * random.normal();
    for (float& value : observations.reshaped()) value = random.uniform();
    for (const int point : {0, 1})
      observations.col(3 + 5 * point + CloudPoint::type_channel).setConstant(-1);
    statistics.add(observations.leftCols(3));
  }

  [[nodiscard]] Matrix inputs() const {
    Matrix normalized = observations;
    learning::Normalizer(statistics).apply(observations.leftCols(3), normalized.leftCols(3));
    return normalized;
  }
  [[nodiscard]] Matrix actions() const { return network.pass().infer(parameters, inputs()); }

  [[nodiscard]] Matrix actions_from_file() const {
    TensorFile file;
    network.save_policy(file, parameters, 2);
    learning::put_normalizer(file, statistics, 3);
    Matrix found(observations.rows(), 2);
    catalog()
        .make<Policy>(file.description.at("policy"), {file, layout, 2, &catalog()})
        ->act(observations, found);
    return found;
  }

  /// Half the squared actions, in double precision and straight from the definition.
  [[nodiscard]] double loss(const Eigen::VectorXd& values) const {
    const std::vector<learning::Slice>& slices = network.slices();
    const auto layer = [&](const std::string& name, const Eigen::MatrixXd& inputs) {
      auto slice = std::ranges::find(slices, name + ".weight", &learning::Slice::name);
      const Eigen::Index width = slice->shape[0];
      const auto next = [&] { return values.segment((++slice)->start, width).array(); };
      Eigen::ArrayXXd sums =
          Eigen::Map<const Eigen::MatrixXd>(&values[slice->start], inputs.rows(), width)
              .transpose() *
          inputs;
      sums.colwise() += next();
      if (slice + 1 == slices.end() || slice[1].name != name + ".gain") return sums;
      sums.rowwise() -= sums.colwise().mean().eval();
      sums.rowwise() /= (sums.square().colwise().mean() + 1e-5).sqrt().eval();
      sums.colwise() *= next();
      sums.colwise() += next();
      return sums;
    };
    const Matrix normalized = inputs().leftCols(3);
    double sum = 0;
    for (int row = 0; row < observations.rows(); ++row) {
      const Eigen::Map<const Eigen::MatrixXf> real_points(&observations(row, 3 + 5 * 2), 5,
                                                          points - 2);
      const Eigen::MatrixXd pooled =
          layer("point.1", layer("point.0", real_points.cast<double>()).max(0))
              .max(0)
              .rowwise()
              .maxCoeff();
      Eigen::VectorXd inputs(8);
      inputs << normalized.row(row).transpose().cast<double>(),
          layer("features.0", pooled).max(0).matrix();
      const Eigen::ArrayXXd hidden = layer("actor.0", inputs);
      sum += layer("actor.1", hidden.max(0) + hidden.min(0).exp() - 1).square().sum() / 2;
    }
    return sum;
  }

  Random random{3};
  Layout layout{{{"state", 3}, {"points", 5 * points}}};
  learning::Model network;
  learning::Vector parameters;
  Matrix observations{4, 3 + 5 * points};
  learning::RunningStats statistics{3};
};

}  // namespace

TEST_CASE("the gradient through the pool's winners alone is the whole gradient") {
  SmallStudent student(GENERATE(false, true));
  learning::Vector gradient(student.parameters.size());
  learning::Model::Pass pass = student.network.pass();
  const Matrix inputs = student.inputs();
  pass.backward(student.parameters, inputs, pass.forward(student.parameters, inputs), gradient);
  const Eigen::VectorXd values = student.parameters.cast<double>();
  const double loss = student.loss(values);
  // Along a random direction within each tensor in turn.
  for (const learning::Slice& slice : student.network.slices()) {
    CAPTURE(slice.name);
    constexpr double step = 1e-8;
    Eigen::VectorXd direction = Eigen::VectorXd::Zero(values.size());
    for (double& value : direction.segment(slice.start, slice.size()))
      value = student.random.normal();
    const double slope = (student.loss(values + step * direction) - loss) / step;
    CHECK(gradient.cast<double>().dot(direction) == Approx(slope).epsilon(1e-3).margin(1e-5));
    CHECK(slope != 0);
  }
}

TEST_CASE("a student ignores padding and the order of points, and runs the same from its file") {
  SmallStudent student(GENERATE(false, true));
  const Matrix expected = student.actions();
  student.observations.middleCols(3, 3).setConstant(1e3F);
  student.observations.middleCols(3 + 5 * 2, 5).swap(student.observations.rightCols(5));
  CHECK((student.actions() - expected).cwiseAbs().maxCoeff() < 1e-5F);
  CHECK((student.actions_from_file() - expected).cwiseAbs().maxCoeff() < 1e-4F);
}

TEST_CASE("a student with a network of its own runs the same from its file, cloud and all") {
  SmallStudent student(false, "odd");
  student.parameters *= 0.2F;  // Or so many inputs would saturate it.
  CHECK(student.actions_from_file().isApprox(student.actions(), 1e-4F));
}

}  // namespace deft::test
