#pragma once

#include <deft/options.hpp>

namespace deft::learning {

/// Where a network's passes run, and in which numbers. Weights and optimisers stay in float32, in
/// the computer's own memory.
struct Compute {
  bool cuda = false;
  bool bfloat16 = false;

  /// Reads "precision". A processor without bfloat16 products uses float32, which it does faster.
  /// Throws InputError if `device` is "cuda" and there is no GPU to use.
  static Compute choose(const Options& options, const std::string& device);
};

}  // namespace deft::learning
