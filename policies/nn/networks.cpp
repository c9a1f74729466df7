// The built-in networks: the default one, and the same on torch::nn and autograd.
#include <torch/nn/modules/linear.h>

#include <deft/services/point_cloud.hpp>
#include <deft/torch_network.hpp>

#include "formats.hpp"
#include "mlp_network.hpp"

namespace deft::learning {
namespace {

/// A linear layer, its LayerNorm if it has one, and an activation.
class DenseLayer : public torch::nn::Module {
 public:
  DenseLayer(const Mlp::Layer& shape, bool elu)
      : linear_(register_module("linear", torch::nn::Linear(shape.inputs, shape.outputs))),
        elu_(elu) {
    if (!shape.normalized) return;
    // A module of their own puts them after the layer's parameters, as MlpNetwork has them.
    const auto norm = register_module("norm", std::make_shared<torch::nn::Module>());
    gain_ = norm->register_parameter("gain", torch::ones(shape.outputs));
    shift_ = norm->register_parameter("shift", torch::zeros(shape.outputs));
  }

  torch::Tensor forward(const torch::Tensor& inputs) {
    torch::Tensor values = linear_(inputs);
    if (gain_.defined())
      values = torch::layer_norm(values, gain_.sizes(), gain_, shift_, layer_norm_epsilon);
    return elu_ ? torch::elu_(values) : values.relu_();
  }

 private:
  torch::nn::Linear linear_;
  torch::Tensor gain_, shift_;
  bool elu_;
};

class DenseLayers : public torch::nn::Module {
 public:
  DenseLayers(std::span<const Mlp::Layer> shapes, bool elu) {
    for (const Mlp::Layer& shape : shapes) {
      const std::string name = std::to_string(layers_.size());
      layers_.push_back(register_module(name, std::make_shared<DenseLayer>(shape, elu)));
    }
  }

  torch::Tensor forward(torch::Tensor values) {
    for (const auto& layer : layers_) values = layer->forward(values);
    return values;
  }

 private:
  std::vector<std::shared_ptr<DenseLayer>> layers_;
};

/// MlpNetwork up to its output layer, with the same parameters in the same order.
class MlpModule : public torch::nn::Module {
 public:
  explicit MlpModule(const Network::Context& context) {
    const MlpNetwork shape(context);
    vector_size_ = shape.vector_size();
    if (const auto& encoder = shape.encoder()) {
      each_point_ = add("point", encoder->each().layers(), /*elu=*/false);
      features_ = add("features", encoder->last().layers(), /*elu=*/false);
    }
    const std::span head = shape.head().layers();
    hidden_ = add("hidden", head.first(head.size() - 1), context.activation == "elu");
  }

  torch::Tensor forward(const torch::Tensor& inputs) {
    if (!each_point_) return hidden_->forward(inputs);
    const torch::Tensor points = inputs.slice(1, vector_size_).reshape({-1, CloudPoint::channels});
    const torch::Tensor padding = points.narrow(1, CloudPoint::type_channel, 1) < 0;
    const torch::Tensor values = each_point_->forward(points).masked_fill(padding, 0);
    const torch::Tensor pooled = std::get<0>(values.unflatten(0, {inputs.size(0), -1}).max(1));
    return hidden_->forward(
        torch::cat({inputs.slice(1, 0, vector_size_), features_->forward(pooled)}, 1));
  }

 private:
  std::shared_ptr<DenseLayers> add(const char* name, std::span<const Mlp::Layer> shapes, bool elu) {
    return register_module(name, std::make_shared<DenseLayers>(shapes, elu));
  }

  int vector_size_ = 0;
  std::shared_ptr<DenseLayers> each_point_, features_, hidden_;
};

/// Only its passes differ, so it starts from the same weights and saves the same kind of policy.
class TorchMlpNetwork : public MlpNetwork {
 public:
  explicit TorchMlpNetwork(const Context& context) : MlpNetwork(context), module_(context) {}

  [[nodiscard]] std::unique_ptr<Pass> make_pass(Compute compute) const override {
    return module_.make_pass(compute);
  }

 private:
  TorchNetwork<MlpModule> module_;
};

}  // namespace
}  // namespace deft::learning

DEFT_NETWORK(mlp, deft::learning::MlpNetwork);
DEFT_NETWORK(torch_mlp, deft::learning::TorchMlpNetwork);
