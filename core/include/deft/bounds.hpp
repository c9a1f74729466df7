#pragma once

#include <limits>

namespace deft {

/// A range of numbers, ends included.
struct Bounds {
  double low = -std::numeric_limits<float>::max();
  double high = std::numeric_limits<float>::max();
};

inline constexpr Bounds non_negative{.low = 0};
inline constexpr Bounds positive{.low = 1e-12};
inline constexpr Bounds unit_interval{.low = 0, .high = 1};

}  // namespace deft
