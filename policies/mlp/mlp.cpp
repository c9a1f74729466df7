// Runs a trained actor. It needs no LibTorch, so evaluation starts at once.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/policy.hpp>
#include <deft/tensor_file.hpp>

namespace deft {
namespace {

class MlpPolicy : public Policy {
 public:
  explicit MlpPolicy(const Context& context) {
    const TensorFile& file = context.file;
    const auto vector = [&file](const std::string& name, std::int64_t size) -> Eigen::VectorXf {
      return Eigen::Map<const Eigen::VectorXf>(file.at(name, {size}).values.data(), size);
    };
    std::int64_t width = context.observations.size();
    mean_ = vector("normalizer.mean", width);
    scale_ = vector("normalizer.scale", width);
    clip_ = vector("normalizer.clip", 1)[0];
    const Json activation = file.description.value("activation", Json());
    if (activation != "elu" && activation != "relu") {
      throw InputError(fmt::format("{}: unknown activation {}", file.source, activation.dump()));
    }
    elu_ = activation == "elu";
    for (bool last = false; !last;) {
      const std::string name = fmt::format("actor.{}", layers_.size());
      last = !file.tensors.contains(fmt::format("actor.{}.weight", layers_.size() + 1));
      const Tensor& weight = file.at(name + ".weight", {last ? context.action_size : -1, width});
      layers_.push_back({Eigen::Map<const Matrix>(weight.values.data(), weight.shape[0], width),
                         vector(name + ".bias", weight.shape[0])});
      width = weight.shape[0];
      widest_ = std::max(widest_, width);
    }
    widest_ = std::max<Eigen::Index>(widest_, mean_.size());
  }

  /// Row by row, since a matrix product would round a row differently in batches of other sizes.
  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    static thread_local Eigen::VectorXf input;
    static thread_local Eigen::VectorXf output;
    input.resize(widest_);
    output.resize(widest_);
    for (Eigen::Index row = 0; row < observations.rows(); ++row) {
      input.head(mean_.size()) = (observations.row(row).transpose() - mean_)
                                     .cwiseProduct(scale_)
                                     .cwiseMax(-clip_)
                                     .cwiseMin(clip_);
      for (const Layer& layer : layers_) {
        auto values = output.head(layer.bias.size());
        values = layer.bias;
        values.noalias() += layer.weight * input.head(layer.weight.cols());
        if (&layer == &layers_.back()) {
          actions.row(row) = values;
        } else if (elu_) {
          input.head(values.size()) = values.array().max(0) + values.array().min(0).exp() - 1;
        } else {
          input.head(values.size()) = values.cwiseMax(0);
        }
      }
    }
  }

 private:
  struct Layer {
    Matrix weight;
    Eigen::VectorXf bias;
  };

  Eigen::VectorXf mean_, scale_;
  float clip_;
  bool elu_;
  std::vector<Layer> layers_;
  Eigen::Index widest_ = 0;
};

/// A frozen imitator's action, plus a share of a second network's.
class ImitatorAndResidual : public Policy {
 public:
  explicit ImitatorAndResidual(const Context& context)
      : imitator_({context.file.part("imitator"), context.observations, context.action_size}),
        residual_(context),
        scale_(context.file.at("residual_scale", {1}).values[0]) {}

  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    static thread_local Matrix correction;
    correction.resize(actions.rows(), actions.cols());
    imitator_.act(observations, actions);
    residual_.act(observations, correction);
    actions += scale_ * correction.cwiseMax(-1).cwiseMin(1);
  }

 private:
  MlpPolicy imitator_, residual_;
  float scale_;
};

}  // namespace
}  // namespace deft

DEFT_POLICY(mlp, deft::MlpPolicy);
DEFT_POLICY(dapg, deft::MlpPolicy);
DEFT_POLICY(maniptrans, deft::ImitatorAndResidual);
