// A network of your own: residual blocks with LayerNorm.
#include <torch/nn/modules/linear.h>
#include <torch/nn/modules/normalization.h>

#include <deft/torch_network.hpp>
#include <ranges>

namespace {

namespace nn = torch::nn;

struct Block : nn::Module {
  explicit Block(int width)
      : norm(register_module("norm", nn::LayerNorm(nn::LayerNormOptions({width})))),
        expand(register_module("expand", nn::Linear(width, 2 * width))),
        project(register_module("project", nn::Linear(2 * width, width))) {}

  torch::Tensor forward(const torch::Tensor& x) {
    return x + project(torch::silu(expand(norm(x))));
  }

  nn::LayerNorm norm;
  nn::Linear expand, project;
};

struct Residual : nn::Module {
  explicit Residual(const deft::Network::Context& context) {
    const deft::Options options = context.options.section("residual");
    const int width = options.integer("width", 64, {1, 4096});
    embed = register_module("embed", nn::Linear(context.inputs.size(), width));
    blocks.resize(options.integer("blocks", 1, {1, 16}));
    for (const auto [index, block] : std::views::enumerate(blocks))
      block = register_module("block" + std::to_string(index), std::make_shared<Block>(width));
  }

  // A row of features for each row of inputs. deft adds the linear layer that gives the outputs.
  torch::Tensor forward(const torch::Tensor& inputs) {
    torch::Tensor features = embed(inputs);
    for (const auto& block : blocks) features = block->forward(features);
    return features;
  }

  nn::Linear embed{nullptr};
  std::vector<std::shared_ptr<Block>> blocks;
};

}  // namespace

DEFT_TORCH_NETWORK(residual, Residual);
