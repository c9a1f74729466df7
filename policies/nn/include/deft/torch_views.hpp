// LibTorch working in deft's memory and on deft's threads.
#pragma once

#include <ATen/Parallel.h>
#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <deft/math.hpp>

namespace deft {

/// LibTorch counts its workers for each calling thread. They would multiply with deft's, and spin
/// on the physics' cores.
inline void keep_torch_on_this_thread() {
  if (at::get_num_threads() != 1) at::set_num_threads(1);
}

/// These share the memory, which must outlive them.
inline at::Tensor tensor_view(const float* data, at::IntArrayRef sizes) {
  return at::from_blob(const_cast<float*>(data), sizes, at::TensorOptions(at::kFloat));
}
inline at::Tensor tensor_view(const ConstMatrixView& matrix) {
  return at::from_blob(const_cast<float*>(matrix.data()), {matrix.rows(), matrix.cols()},
                       {matrix.outerStride(), 1}, at::TensorOptions(at::kFloat));
}

}  // namespace deft
