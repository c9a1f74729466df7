#include <dagger/student_network.hpp>
#include <deft/policy.hpp>
#include <deft/services/point_cloud.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

/// A small student, and observations whose clouds start with two points of padding.
struct SmallStudent {
  static constexpr int points = 700;  // Enough to need several groups.

  explicit SmallStudent(bool layer_norm)
      : network(Options(Json{{"point_layers", {6, 8}},
                             {"features", 5},
                             {"head", {7}},
                             {"activation", "elu"},
                             {"layer_norm", layer_norm}}),
                layout, 2),
        parameters(network.parameter_count()) {
    for (float& value : parameters) value = 0.5F * random.normal();
    for (float& value : observations.reshaped()) value = random.uniform();
    for (const int point : {0, 1})
      observations.col(3 + 5 * point + CloudPoint::type_channel).setConstant(-1);
    moments.add(observations.leftCols(3));
  }

  Matrix actions() {
    return network.forward(parameters, learning::Normalizer(moments), observations, pass);
  }

  Random random{3};
  Layout layout{{{"state", 3}, {"points", 5 * points}}};
  learning::StudentNetwork network;
  learning::StudentNetwork::Pass pass;
  learning::Vector parameters;
  Matrix observations{4, 3 + 5 * points};
  learning::Moments moments{3};
};

}  // namespace

TEST_CASE("the gradient through the pool's winners alone is the whole gradient") {
  SmallStudent student(GENERATE(false, true));
  learning::Vector gradient(student.parameters.size());
  student.network.backward(student.parameters, student.observations, student.actions(),
                           student.pass, gradient);
  learning::Vector differences(gradient.size());
  for (Eigen::Index index = 0; index < gradient.size(); ++index) {
    constexpr float step = 8e-4F;
    const float held = student.parameters[index];
    student.parameters[index] = held + step;
    const double above = student.actions().cast<double>().squaredNorm() / 2;
    student.parameters[index] = held - step;
    differences[index] = static_cast<float>(
        (above - student.actions().cast<double>().squaredNorm() / 2) / (2 * step));
    student.parameters[index] = held;
  }
  const int first_layer = 6 * 5;
  CHECK((differences - gradient).norm() < 0.02F * gradient.norm());
  CHECK((differences - gradient).head(first_layer).norm() <
        0.03F * gradient.head(first_layer).norm());
}

TEST_CASE("a student ignores padding and the order of points, and runs the same from its file") {
  SmallStudent student(GENERATE(false, true));
  const Matrix expected = student.actions();
  student.observations.middleCols(3, 3).setConstant(1e3F);
  student.observations.middleCols(3 + 5 * 2, 5).swap(student.observations.rightCols(5));
  CHECK((student.actions() - expected).cwiseAbs().maxCoeff() < 1e-5F);

  TensorFile file;
  student.network.describe(file);
  learning::put(file, student.network.slices(), student.parameters.data());
  learning::put_normalizer(file, student.moments, 3);
  Matrix actions(4, 2);
  catalog().make<Policy>("student", {file, student.layout, 2})->act(student.observations, actions);
  CHECK((actions - expected).cwiseAbs().maxCoeff() < 1e-4F);
}

}  // namespace deft::test
