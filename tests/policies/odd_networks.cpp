// Modules with what a plain stack of layers lacks, and modules that are wrong.
#include <torch/nn/modules/linear.h>

#include <deft/torch_network.hpp>

namespace deft {
namespace {

struct Odd : torch::nn::Module {
  static constexpr int width = 8;

  explicit Odd(const Network::Context& context)
      : fault(context.options.choice("fault", {"none", "flat", "mismatch"})),
        projection(register_buffer("projection", torch::randn({context.inputs.size(), width}))),
        order(register_buffer("order", torch::randperm(width))),
        frozen(register_parameter("frozen", torch::randn(width), /*requires_grad=*/false)),
        unused(register_parameter("unused", torch::randn({2, 2, 2}))),
        gain(register_parameter("gain", torch::ones({}))),
        tied(register_module("tied", torch::nn::Linear(width, width))) {
    register_module("tied_again", tied);
  }

  torch::Tensor forward(const torch::Tensor& inputs) {
    torch::Tensor x = inputs.mul_(0.5).matmul(fault == "mismatch" ? projection.t() : projection);
    x = torch::dropout(x.index_select(1, order) + frozen, 0.5, is_training());
    x = gain * tied(torch::tanh(tied(x)));
    return fault == "flat" ? x.flatten() : x;
  }

  std::string fault;
  torch::Tensor projection, order, frozen, unused, gain;
  torch::nn::Linear tied;
};

/// It has no output layer.
struct Headless : TorchNetwork<Odd> {
  using TorchNetwork::TorchNetwork;
  [[nodiscard]] std::vector<Parameter> parameters() const override { return {{"gains", {3}}}; }
};

}  // namespace
}  // namespace deft

DEFT_TORCH_NETWORK(odd, deft::Odd);
DEFT_NETWORK(headless, deft::Headless);
