#include "network.hpp"

#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/addmm.h>
#include <ATen/ops/elu.h>
#include <ATen/ops/elu_backward.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/native_layer_norm.h>
#include <ATen/ops/native_layer_norm_backward.h>
#include <ATen/ops/sum.h>
#include <ATen/ops/threshold_backward.h>
#include <c10/core/InferenceMode.h>

#include "../formats.hpp"

namespace deft::learning {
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
at::Tensor weight(const Vector& flat, const Mlp::Layer& layer) {
  return view(&flat[layer.weight], {layer.outputs, layer.inputs}, {layer.inputs, 1});
}
/// Vector 0 is the bias; 1 and 2 are LayerNorm's gain and shift.
at::Tensor bias(const Vector& flat, const Mlp::Layer& layer, int vector = 0) {
  return view(&flat[layer.bias + vector * layer.outputs], {layer.outputs}, {1});
}

/// The result, the means and the inverse deviations.
auto layer_norm(const Vector& parameters, const Mlp::Layer& layer, const Matrix& sums) {
  return at::native_layer_norm(view(sums), {layer.outputs}, bias(parameters, layer, 1),
                               bias(parameters, layer, 2), layer_norm_epsilon);
}

at::Tensor layer_norm_backward(const Vector& parameters, const Mlp::Layer& layer,
                               const Matrix& sums, const at::Tensor& upstream, Vector& gradient) {
  const auto [normalized, mean, inverse_deviation] = layer_norm(parameters, layer, sums);
  const auto [by_sums, by_gain, by_shift] = at::native_layer_norm_backward(
      upstream, view(sums), {layer.outputs}, mean, inverse_deviation, bias(parameters, layer, 1),
      bias(parameters, layer, 2), {true, true, true});
  bias(gradient, layer, 1).copy_(by_gain);
  bias(gradient, layer, 2).copy_(by_shift);
  return by_sums;
}

}  // namespace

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
  pass.outputs.resize(layers_.size());
  pass.sums.resize(layers_.size());
  at::Tensor values = view(inputs);
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const Layer& layer = layers_[index];
    pass.outputs[index].resize(inputs.rows(), layer.outputs);
    at::Tensor outputs = view(pass.outputs[index]);
    values = at::addmm_out(outputs, bias(parameters, layer), values, weight(parameters, layer).t());
    if (layer.normalized) {
      pass.sums[index] = pass.outputs[index];
      values.copy_(std::get<0>(layer_norm(parameters, layer, pass.sums[index])));
    }
    if (index + 1 < layers_.size()) elu_ ? at::elu_(values) : values.relu_();
  }
  return pass.outputs.back();
}

void Mlp::backward(const Vector& parameters, const ConstMatrixView& inputs,
                   const Matrix& output_gradient, Pass& pass, Vector& gradient,
                   Matrix* input_gradient) const {
  const OnThisThread here;
  pass.gradients.resize(layers_.size());
  at::Tensor upstream = view(output_gradient);
  for (std::size_t index = layers_.size(); index-- > 0;) {
    const Layer& layer = layers_[index];
    const at::Tensor below = index == 0 ? view(inputs) : view(pass.outputs[index - 1]);
    if (layer.normalized)
      upstream = layer_norm_backward(parameters, layer, pass.sums[index], upstream, gradient);
    at::Tensor weight_gradient = weight(gradient, layer);
    at::Tensor bias_gradient = bias(gradient, layer);
    at::mm_out(weight_gradient, upstream.t(), below);
    at::sum_out(bias_gradient, upstream, at::IntArrayRef{0});
    Matrix* by_inputs = index == 0 ? input_gradient : &pass.gradients[index];
    if (by_inputs == nullptr) break;
    by_inputs->resize(inputs.rows(), layer.inputs);
    at::Tensor downstream = view(*by_inputs);
    at::mm_out(downstream, upstream, weight(parameters, layer));
    if (index == 0) break;
    upstream =
        elu_ ? at::elu_backward_out(downstream, downstream, 1, 1, 1, /*is_result=*/true, below)
             : at::threshold_backward_out(downstream, downstream, below, 0);
  }
}

/// The quintic Newton-Schulz iteration of Muon (Jordan et al. 2024), with its coefficients.
// NOLINTNEXTLINE(performance-unnecessary-value-param): LibTorch writes through the view.
void orthogonalize(MatrixView matrix) {
  const OnThisThread here;
  const at::Tensor wide = matrix.rows() <= matrix.cols() ? view(matrix) : view(matrix).t();
  at::Tensor x = wide.div(matrix.norm() + 1e-20F).contiguous();
  for (int step = 0; step < 5; ++step) {
    const at::Tensor gram = at::mm(x, x.t());
    x = at::addmm(x, at::addmm(gram, gram, gram, -4.775, 2.0315), x, 3.4445, 1);
  }
  wide.copy_(x);
}

}  // namespace deft::learning
