#include "mlp.hpp"

#include <ATen/Context.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/elu_backward.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/native_layer_norm.h>
#include <ATen/ops/native_layer_norm_backward.h>
#include <ATen/ops/sum.h>
#include <ATen/ops/threshold_backward.h>
#include <c10/core/InferenceMode.h>

#include <deft/error.hpp>
#include <deft/torch_views.hpp>

#include "compute.hpp"
#include "formats.hpp"

namespace deft::learning {

struct Mlp::Activations::Tensors {
  explicit Tensors(std::size_t layers) : outputs(layers), sums(layers), gradients(layers) {}

  std::vector<at::Tensor> outputs;
  std::vector<at::Tensor> sums;       ///< Before LayerNorm.
  std::vector<at::Tensor> gradients;  ///< By each layer's inputs.
  at::Tensor by_parameters;
};

namespace {

/// Keeps LibTorch on this thread and out of autograd.
class OnThisThread {
 public:
  OnThisThread() { keep_torch_on_this_thread(); }

 private:
  c10::InferenceMode no_autograd_;
};

at::Tensor part_of(const float* flat, const Mlp& network) {
  const int start = network.layers().front().weight;
  return tensor_view(flat + start, {network.end() - start});
}

at::TensorOptions options_of(Compute compute) {
  return at::TensorOptions(compute.bfloat16 ? at::kBFloat16 : at::kFloat)
      .device(compute.cuda ? at::kCUDA : at::kCPU);
}

/// Whether LibTorch can work in our own matrices, so that nothing need be copied.
bool in_place(Compute compute) { return !compute.cuda && !compute.bfloat16; }

at::Tensor loaded(const at::Tensor& own, Compute compute) { return own.to(options_of(compute)); }

at::Tensor& resized(at::Tensor& buffer, at::IntArrayRef sizes, Compute compute) {
  if (!buffer.defined() || buffer.dtype() != options_of(compute).dtype() ||
      buffer.is_cuda() != compute.cuda)
    buffer = at::empty(sizes, options_of(compute));
  buffer.resize_(sizes);
  return buffer;
}

/// The layers' tensors within their flat parameters, or within their gradient.
class LayerTensors {
 public:
  LayerTensors(at::Tensor flat, const Mlp& network)
      : flat_(std::move(flat)), start_(network.layers().front().weight) {}

  [[nodiscard]] at::Tensor weight(const Mlp::Layer& layer) const {
    return flat_.as_strided({layer.outputs, layer.inputs}, {layer.inputs, 1},
                            layer.weight - start_);
  }
  /// Vector 0 is the bias; 1 and 2 are LayerNorm's gain and shift.
  [[nodiscard]] at::Tensor bias(const Mlp::Layer& layer, int vector = 0) const {
    return flat_.as_strided({layer.outputs}, {1}, layer.bias + vector * layer.outputs - start_);
  }

 private:
  at::Tensor flat_;
  int start_;
};

/// The result, the means and the inverse deviations.
auto layer_norm(const LayerTensors& parameters, const Mlp::Layer& layer, const at::Tensor& sums) {
  return at::native_layer_norm(sums, {layer.outputs}, parameters.bias(layer, 1),
                               parameters.bias(layer, 2), layer_norm_epsilon);
}

at::Tensor layer_norm_backward(const LayerTensors& parameters, const Mlp::Layer& layer,
                               const at::Tensor& sums, const at::Tensor& upstream,
                               const LayerTensors& gradient) {
  const auto [normalized, mean, inverse_deviation] = layer_norm(parameters, layer, sums);
  const auto [by_sums, by_gain, by_shift] = at::native_layer_norm_backward(
      upstream, sums, {layer.outputs}, mean, inverse_deviation, parameters.bias(layer, 1),
      parameters.bias(layer, 2), {true, true, true});
  gradient.bias(layer, 1).copy_(by_gain);
  gradient.bias(layer, 2).copy_(by_shift);
  return by_sums;
}

}  // namespace

Compute choose_compute(const Options& options, const std::string& device) {
  const bool cuda = index_of("device", device, {"cpu", "cuda"}) == 1;
  if (cuda && !at::detail::getCUDAHooks().isBuilt()) {
    throw InputError(
        "device 'cuda' is not available: this deft uses a LibTorch that was built without CUDA. "
        "Use --device cpu, or see docs/scaling.md");
  }
  if (cuda && !at::hasCUDA()) {
    throw InputError(
        "device 'cuda' is not available: LibTorch finds no GPU. Use --device cpu, or check the "
        "driver and CUDA_VISIBLE_DEVICES");
  }
  const bool wanted = options.choice("precision", {"float32", "bfloat16"}) == "bfloat16";
  return {cuda, wanted && (cuda || __builtin_cpu_supports("avx512bf16") != 0)};
}

Mlp::Mlp(int offset, int inputs, const std::vector<int>& hidden, int outputs,
         const std::string& activation, bool layer_norm)
    : elu_(activation == "elu") {
  std::vector<int> widths = hidden;
  widths.push_back(outputs);
  for (const int width : widths) {
    layers_.push_back({inputs, width, offset, offset + inputs * width, layer_norm});
    offset = end();
    inputs = width;
  }
}

void Mlp::initialize(VectorView& parameters, float output_gain, Random& random) const {
  for (const Layer& layer : layers_) {
    const float sigma =
        (&layer == &layers_.back() ? output_gain : 1) / std::sqrt(static_cast<float>(layer.inputs));
    for (int index = layer.weight; index < layer.bias; ++index)
      parameters[index] = sigma * random.normal();
    parameters.segment(layer.bias, layer.end() - layer.bias).setZero();
    if (layer.normalized) parameters.segment(layer.bias + layer.outputs, layer.outputs).setOnes();
  }
}

const Matrix& Mlp::forward(const ConstVectorView& parameters, const ConstMatrixView& inputs,
                           Activations& pass) const {
  const OnThisThread here;
  if (!pass.tensors || pass.tensors->outputs.size() != layers_.size())
    pass.tensors = std::make_shared<Activations::Tensors>(layers_.size());
  const Compute compute = pass.compute;
  const LayerTensors own(loaded(part_of(parameters.data(), *this), compute), *this);
  pass.result.resize(inputs.rows(), layers_.back().outputs);
  at::Tensor values = loaded(tensor_view(inputs), compute);
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const Layer& layer = layers_[index];
    const bool last = index + 1 == layers_.size();
    at::Tensor outputs =
        last && in_place(compute)
            ? tensor_view(pass.result)
            : resized(pass.tensors->outputs[index], {inputs.rows(), layer.outputs}, compute);
    values = at::addmm_out(outputs, own.bias(layer), values, own.weight(layer).t());
    if (layer.normalized) {
      const at::Tensor& sums =
          resized(pass.tensors->sums[index], values.sizes(), compute).copy_(values);
      values.copy_(std::get<0>(layer_norm(own, layer, sums)));
    }
    if (!last) elu_ ? at::elu_(values) : values.relu_();
  }
  if (!in_place(compute)) tensor_view(pass.result).copy_(values);
  return pass.result;
}

void Mlp::backward(const ConstVectorView& parameters, const ConstMatrixView& inputs,
                   const Matrix& output_gradient, Activations& pass, VectorView& gradient,
                   Matrix* input_gradient) const {
  const OnThisThread here;
  const Compute compute = pass.compute;
  Activations::Tensors& kept = *pass.tensors;
  const LayerTensors own(loaded(part_of(parameters.data(), *this), compute), *this);
  const at::Tensor result = part_of(gradient.data(), *this);
  const LayerTensors by_own(
      in_place(compute) ? result : resized(kept.by_parameters, result.sizes(), compute), *this);
  at::Tensor upstream = loaded(tensor_view(output_gradient), compute);
  for (std::size_t index = layers_.size(); index-- > 0;) {
    const Layer& layer = layers_[index];
    const at::Tensor below =
        index == 0 ? loaded(tensor_view(inputs), compute) : kept.outputs[index - 1];
    if (layer.normalized)
      upstream = layer_norm_backward(own, layer, kept.sums[index], upstream, by_own);
    at::Tensor by_weight = by_own.weight(layer);
    at::Tensor by_bias = by_own.bias(layer);
    at::mm_out(by_weight, upstream.t(), below);
    at::sum_out(by_bias, upstream, at::IntArrayRef{0});
    if (index == 0 && input_gradient == nullptr) break;
    upstream = at::mm_out(resized(kept.gradients[index], below.sizes(), compute), upstream,
                          own.weight(layer));
    if (index == 0) break;
    elu_ ? at::elu_backward_out(upstream, upstream, 1, 1, 1, /*is_result=*/true, below)
         : at::threshold_backward_out(upstream, upstream, below, 0);
  }
  if (!in_place(compute)) result.copy_(kept.by_parameters);
  if (input_gradient == nullptr) return;
  input_gradient->resize(inputs.rows(), inputs.cols());
  tensor_view(*input_gradient).copy_(upstream);
}

/// The quintic Newton-Schulz iteration of Muon (Jordan et al. 2024), with its coefficients.
// NOLINTNEXTLINE(performance-unnecessary-value-param): LibTorch writes through the view.
void orthogonalize(MatrixView matrix, Compute compute) {
  constexpr int iterations = 5;
  constexpr double linear = 3.4445;
  constexpr double cubic = -4.775;
  constexpr double quintic = 2.0315;
  constexpr float least_norm = 1e-20F;  // Keeps a matrix of zeros finite.
  const OnThisThread here;
  const at::Tensor wide =
      matrix.rows() <= matrix.cols() ? tensor_view(matrix) : tensor_view(matrix).t();
  at::Tensor x = loaded(wide.div(matrix.norm() + least_norm), compute).contiguous();
  for (int step = 0; step < iterations; ++step) {
    const at::Tensor gram = at::mm(x, x.t());
    x = at::addmm(x, at::addmm(gram, gram, gram, cubic, quintic), x, linear, 1);
  }
  wide.copy_(x);
}

}  // namespace deft::learning
