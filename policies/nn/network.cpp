#include "network.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/elu_backward.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/native_layer_norm.h>
#include <ATen/ops/native_layer_norm_backward.h>
#include <ATen/ops/sum.h>
#include <ATen/ops/threshold_backward.h>
#include <c10/core/InferenceMode.h>

#include <deft/error.hpp>

#include "formats.hpp"

namespace deft::learning {

struct Mlp::Pass::Tensors {
  explicit Tensors(std::size_t layers) : outputs(layers), sums(layers), gradients(layers) {}

  std::vector<at::Tensor> outputs;
  std::vector<at::Tensor> sums;       ///< Before LayerNorm.
  std::vector<at::Tensor> gradients;  ///< By each layer's inputs.
  at::Tensor by_parameters;
};

namespace {

/// Keeps LibTorch on this thread and out of autograd. Its thread count is kept per thread, and its
/// workers would otherwise multiply with ours and spin on the physics' cores.
class OnThisThread {
 public:
  OnThisThread() {
    if (at::get_num_threads() != 1) at::set_num_threads(1);
  }

 private:
  c10::InferenceMode no_autograd_;
};

at::Tensor view(const float* data, at::IntArrayRef sizes, at::IntArrayRef strides) {
  return at::from_blob(const_cast<float*>(data), sizes, strides, at::TensorOptions(at::kFloat));
}
at::Tensor view(const ConstMatrixView& matrix) {
  return view(matrix.data(), {matrix.rows(), matrix.cols()}, {matrix.outerStride(), 1});
}
at::Tensor view(const Vector& flat, const Mlp& network) {
  const int start = network.layers().front().weight;
  return view(&flat[start], {network.end() - start}, {1});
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

/// A network's stretch of the parameters, or of their gradient.
class Stretch {
 public:
  Stretch(at::Tensor flat, const Mlp& network)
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
auto layer_norm(const Stretch& parameters, const Mlp::Layer& layer, const at::Tensor& sums) {
  return at::native_layer_norm(sums, {layer.outputs}, parameters.bias(layer, 1),
                               parameters.bias(layer, 2), layer_norm_epsilon);
}

at::Tensor layer_norm_backward(const Stretch& parameters, const Mlp::Layer& layer,
                               const at::Tensor& sums, const at::Tensor& upstream,
                               const Stretch& gradient) {
  const auto [normalized, mean, inverse_deviation] = layer_norm(parameters, layer, sums);
  const auto [by_sums, by_gain, by_shift] = at::native_layer_norm_backward(
      upstream, sums, {layer.outputs}, mean, inverse_deviation, parameters.bias(layer, 1),
      parameters.bias(layer, 2), {true, true, true});
  gradient.bias(layer, 1).copy_(by_gain);
  gradient.bias(layer, 2).copy_(by_shift);
  return by_sums;
}

}  // namespace

Compute Compute::choose(const Options& options, const std::string& device) {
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

void Mlp::initialize(Vector& parameters, float output_gain, Random& random) const {
  for (const Layer& layer : layers_) {
    const float sigma =
        (&layer == &layers_.back() ? output_gain : 1) / std::sqrt(static_cast<float>(layer.inputs));
    for (int index = layer.weight; index < layer.bias; ++index)
      parameters[index] = sigma * random.normal();
    parameters.segment(layer.bias, layer.end() - layer.bias).setZero();
    if (layer.normalized) parameters.segment(layer.bias + layer.outputs, layer.outputs).setOnes();
  }
}

const Matrix& Mlp::forward(const Vector& parameters, const ConstMatrixView& inputs,
                           Pass& pass) const {
  const OnThisThread here;
  if (!pass.tensors || pass.tensors->outputs.size() != layers_.size())
    pass.tensors = std::make_shared<Pass::Tensors>(layers_.size());
  const Compute compute = pass.compute;
  const Stretch own(loaded(view(parameters, *this), compute), *this);
  pass.result.resize(inputs.rows(), layers_.back().outputs);
  at::Tensor values = loaded(view(inputs), compute);
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const Layer& layer = layers_[index];
    const bool last = index + 1 == layers_.size();
    at::Tensor outputs =
        last && in_place(compute)
            ? view(pass.result)
            : resized(pass.tensors->outputs[index], {inputs.rows(), layer.outputs}, compute);
    values = at::addmm_out(outputs, own.bias(layer), values, own.weight(layer).t());
    if (layer.normalized) {
      const at::Tensor& sums =
          resized(pass.tensors->sums[index], values.sizes(), compute).copy_(values);
      values.copy_(std::get<0>(layer_norm(own, layer, sums)));
    }
    if (!last) elu_ ? at::elu_(values) : values.relu_();
  }
  if (!in_place(compute)) view(pass.result).copy_(values);
  return pass.result;
}

void Mlp::backward(const Vector& parameters, const ConstMatrixView& inputs,
                   const Matrix& output_gradient, Pass& pass, Vector& gradient,
                   Matrix* input_gradient) const {
  const OnThisThread here;
  const Compute compute = pass.compute;
  Pass::Tensors& kept = *pass.tensors;
  const Stretch own(loaded(view(parameters, *this), compute), *this);
  const at::Tensor result = view(gradient, *this);
  const Stretch by_own(
      in_place(compute) ? result : resized(kept.by_parameters, result.sizes(), compute), *this);
  at::Tensor upstream = loaded(view(output_gradient), compute);
  for (std::size_t index = layers_.size(); index-- > 0;) {
    const Layer& layer = layers_[index];
    const at::Tensor below = index == 0 ? loaded(view(inputs), compute) : kept.outputs[index - 1];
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
  view(*input_gradient).copy_(upstream);
}

/// The quintic Newton-Schulz iteration of Muon (Jordan et al. 2024), with its coefficients.
// NOLINTNEXTLINE(performance-unnecessary-value-param): LibTorch writes through the view.
void orthogonalize(MatrixView matrix, Compute compute) {
  const OnThisThread here;
  const at::Tensor wide = matrix.rows() <= matrix.cols() ? view(matrix) : view(matrix).t();
  at::Tensor x = loaded(wide.div(matrix.norm() + 1e-20F), compute).contiguous();
  for (int step = 0; step < 5; ++step) {
    const at::Tensor gram = at::mm(x, x.t());
    x = at::addmm(x, at::addmm(gram, gram, gram, -4.775, 2.0315), x, 3.4445, 1);
  }
  wide.copy_(x);
}

}  // namespace deft::learning
