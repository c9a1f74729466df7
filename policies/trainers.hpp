// What the trainers that learn have in common.
#pragma once

#include <deft/error.hpp>
#include <deft/trainer.hpp>

namespace deft::learning {

/// Rounds up so that every scene has the same number of environments, and fills vector lanes.
inline int for_all_scenes(int environments, int scenes) {
  const int unit = scenes == 1 ? 1 : 16 * scenes;
  return (environments + unit - 1) / unit * unit;
}

inline void require_cpu(const Trainer::Context& context) {
  if (context.device != "cpu")
    throw InputError("device '" + context.device +
                     "' is not available: this build learns on the CPU");
}

}  // namespace deft::learning
