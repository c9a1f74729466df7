// A Network from a torch::nn module, differentiated by autograd. Link the target `torch` to use it.
#pragma once

#include <ATen/autocast_mode.h>
#include <fmt/format.h>
#include <torch/csrc/autograd/autograd.h>
#include <torch/nn/module.h>

#include <deft/error.hpp>
#include <deft/network.hpp>
#include <deft/torch_views.hpp>
#include <mutex>

namespace deft {
namespace detail {

/// While it lives, LibTorch multiplies matrices on this thread in the precision of `compute`.
class Autocast {
 public:
  explicit Autocast(Compute compute) : device_(compute.cuda ? at::kCUDA : at::kCPU) {
    at::autocast::set_autocast_dtype(device_, at::kBFloat16);
    at::autocast::set_autocast_enabled(device_, compute.bfloat16);
  }
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast() {
    at::autocast::set_autocast_enabled(device_, false);
    at::autocast::clear_cache();  // Of rounded weights, which the next update outdates.
  }

 private:
  at::DeviceType device_;
};

/// A module's float32 parameters and buffers. One that it registers twice is listed once.
inline std::vector<std::pair<std::string, at::Tensor>> float_tensors(
    const torch::nn::Module& module) {
  std::vector<std::pair<std::string, at::Tensor>> found;
  for (const auto& group : {module.named_parameters(), module.named_buffers()}) {
    for (const auto& item : group) {
      const at::Tensor& tensor = item.value();
      const auto same = [&](const auto& earlier) { return earlier.second.is_same(tensor); };
      if (tensor.scalar_type() == at::kFloat && std::ranges::none_of(found, same)) {
        found.emplace_back(item.key(), tensor);
      } else if (tensor.scalar_type() != at::kFloat && tensor.requires_grad()) {
        throw InputError(fmt::format("its parameter '{}' must be float32", item.key()));
      }
    }
  }
  return found;
}

/// One copy of the module and an output layer, whose tensors are pointed at the trainer's weights.
template <class Module>
class TorchPass : public Network::Pass {
 public:
  TorchPass(std::shared_ptr<Module> module, std::int64_t features, std::int64_t outputs,
            Compute compute)
      : module_(std::move(module)),
        compute_(compute),
        device_(compute.cuda ? at::kCUDA : at::kCPU) {
    module_->to(device_);
    for (const auto& [name, tensor] : float_tensors(*module_)) tensors_.push_back(tensor);
    tensors_.push_back(torch::empty({outputs, features}, device_).requires_grad_());
    tensors_.push_back(torch::empty({outputs}, device_).requires_grad_());
    std::ranges::copy_if(tensors_, std::back_inserter(learnt_), &at::Tensor::requires_grad);
  }

  const Matrix& forward(const ConstVectorView& weights, const ConstMatrixView& inputs) override {
    return run(weights, inputs, /*for_backward=*/true);
  }
  const Matrix& infer(const ConstVectorView& weights, const ConstMatrixView& inputs) override {
    return run(weights, inputs, /*for_backward=*/false);
  }

  void backward(const ConstVectorView& /*weights*/, const ConstMatrixView& /*inputs*/,
                const Matrix& output_gradient, VectorView gradient) override {
    keep_torch_on_this_thread();
    const std::vector<at::Tensor> parts = torch::autograd::grad(
        {outputs_}, learnt_, {tensor_view(output_gradient).to(outputs_.options())},
        /*retain_graph=*/false, /*create_graph=*/false, /*allow_unused=*/true);
    auto part = parts.begin();
    for (float* start = gradient.data(); const at::Tensor& tensor : tensors_) {
      const at::Tensor own = tensor_view(start, tensor.sizes());
      const at::Tensor found = tensor.requires_grad() ? *part++ : at::Tensor();
      found.defined() ? own.copy_(found) : own.zero_();
      start += tensor.numel();
    }
  }

 private:
  const Matrix& run(const ConstVectorView& weights, const ConstMatrixView& inputs,
                    bool for_backward) {
    keep_torch_on_this_thread();
    for (const float* start = weights.data(); const at::Tensor& tensor : tensors_) {
      if (tensor.const_data_ptr() != start)
        tensor.set_data(tensor_view(start, tensor.sizes()).to(device_));
      start += tensor.numel();
    }
    const at::AutoGradMode recording(for_backward);
    const Autocast precision(compute_);
    // A copy, since a module may change its input in place.
    const at::Tensor own =
        tensor_view(inputs).to(device_, at::kFloat, /*non_blocking=*/false, /*copy=*/true);
    outputs_ = at::linear(module_->forward(own), tensors_[tensors_.size() - 2], tensors_.back());
    result_.resize(inputs.rows(), outputs_.size(1));
    tensor_view(result_).copy_(outputs_.detach());
    return result_;
  }

  std::shared_ptr<Module> module_;
  Compute compute_;
  at::Device device_;
  std::vector<at::Tensor> tensors_, learnt_;
  at::Tensor outputs_;
  Matrix result_;
};

}  // namespace detail

/// `Module` is a torch::nn::Module that is constructed from a Network::Context. Its `forward` maps
/// rows of inputs to rows of features, of any width, and a linear output layer follows it.
///
/// Each thread has a copy, and all run in evaluation mode: `forward` must draw no random numbers
/// and keep no state.
template <class Module>
class TorchNetwork : public Network {
 public:
  explicit TorchNetwork(const Context& context) : context_(context) {
    try {
      const std::shared_ptr<Module> module = make_module();
      features_ = count_features(*module);
      for (const auto& [name, tensor] : detail::float_tensors(*module))
        parameters_.push_back({"module." + name, tensor.sizes().vec(), type_of(tensor)});
    } catch (const c10::Error& error) {
      throw InputError(error.what_without_backtrace());
    }
    parameters_.push_back({"output.weight", {context.outputs, features_}});
    parameters_.push_back({"output.bias", {context.outputs}});
    // Later copies are made on other threads, which must not touch the recipe.
    context_.options = Options(context.options.json());
  }

  [[nodiscard]] std::vector<Parameter> parameters() const override { return parameters_; }

  void initialize(VectorView weights, float output_gain, Random& random) const override {
    const std::shared_ptr<Module> module = make_module(random.bits());
    Eigen::Index start = 0;
    for (const auto& [name, tensor] : detail::float_tensors(*module)) {
      tensor_view(&weights[start], tensor.sizes()).copy_(tensor.detach());
      start += tensor.numel();
    }
    const float sigma = output_gain / std::sqrt(static_cast<float>(features_));
    for (float& weight : weights.segment(start, context_.outputs * features_))
      weight = sigma * random.normal();
    weights.tail(context_.outputs).setZero();
  }

  [[nodiscard]] std::unique_ptr<Pass> make_pass(Compute compute) const override {
    return std::make_unique<detail::TorchPass<Module>>(make_module(), features_, context_.outputs,
                                                       compute);
  }

 private:
  /// Copies that compute share one seed, so they agree even in what is not saved with the weights.
  [[nodiscard]] std::shared_ptr<Module> make_module(std::uint64_t seed = 0) const {
    static std::mutex generator_lock;  // LibTorch has one for all threads.
    const std::scoped_lock lock(generator_lock);
    keep_torch_on_this_thread();
    at::manual_seed(seed);
    auto module = std::make_shared<Module>(context_);
    module->eval();
    return module;
  }

  std::int64_t count_features(Module& module) const {
    constexpr std::int64_t rows = 3;
    const at::NoGradGuard no_gradients;
    const at::Tensor features = module.forward(torch::zeros({rows, context_.inputs.size()}));
    if (features.dim() != 2 || features.size(0) != rows || features.size(1) == 0) {
      throw InputError(
          fmt::format("its forward must give a row of features for each row of inputs, but gave {} "
                      "for [{}, {}]",
                      c10::str(features.sizes()), rows, context_.inputs.size()));
    }
    return features.size(1);
  }

  static Parameter::Type type_of(const at::Tensor& tensor) {
    if (!tensor.requires_grad()) return Parameter::Type::frozen;
    const bool matrix = tensor.dim() == 2 && std::min(tensor.size(0), tensor.size(1)) > 1;
    return matrix ? Parameter::Type::hidden_matrix : Parameter::Type::plain;
  }

  Context context_;
  std::int64_t features_ = 0;
  std::vector<Parameter> parameters_;
};

}  // namespace deft

#define DEFT_TORCH_NETWORK(name, Module) DEFT_NETWORK(name, ::deft::TorchNetwork<Module>)
