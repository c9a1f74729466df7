// What the code that trains, runs and exports a network must agree on.
#pragma once

#include <deft/observation_history.hpp>

namespace deft {

inline constexpr float layer_norm_epsilon = 1e-5F;

/// The key of a policy's description that names its Network plugin, if it needs one to run. It is
/// also the name of the Policy plugin that runs it.
inline constexpr const char* network_key = "network";

/// The values of a student's cloud, which is the last field of its observation; 0 if it has none.
inline int cloud_size(const Layout& observations) {
  const Field& last = observations.fields.back();
  return last.name == unordered_field ? last.size : 0;
}

}  // namespace deft
