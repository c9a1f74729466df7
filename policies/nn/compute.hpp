#pragma once

#include <deft/network.hpp>

namespace deft::learning {

/// Reads "precision". A processor without bfloat16 products uses float32, which it does faster.
/// Throws InputError if `device` is "cuda" and there is no GPU to use.
Compute choose_compute(const Options& options, const std::string& device);

/// Replaces a matrix by nearly the closest one whose singular values are all 1.
void orthogonalize(MatrixView matrix, Compute compute);

}  // namespace deft::learning
