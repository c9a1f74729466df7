// What the code that trains, runs and exports a network must agree on.
#pragma once

namespace deft {

inline constexpr float layer_norm_epsilon = 1e-5F;

/// A student's cloud is the last field of its observation, and has this name.
inline constexpr const char* cloud_field = "points";

}  // namespace deft
