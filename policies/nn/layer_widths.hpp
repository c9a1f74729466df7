#pragma once

#include <fmt/format.h>

#include <deft/options.hpp>

namespace deft::learning {

inline constexpr int max_width = 4096;
inline constexpr int max_layers = 16;

/// Reads a list of at least `least` layers' widths.
inline std::vector<int> layer_widths(const Options& options, const std::string& key,
                                     const std::vector<int>& fallback, int least = 0) {
  std::vector<int> widths = options.integers(key, fallback, {1, max_width});
  if (std::ssize(widths) > max_layers)
    options.fail(key, fmt::format("at most {} layers", max_layers));
  if (std::ssize(widths) < least) options.fail(key, fmt::format("at least {} layer", least));
  return widths;
}

}  // namespace deft::learning
