// What the trainers that learn have in common.
#pragma once

#include <deft/task.hpp>
#include <deft/trainer.hpp>

namespace deft::learning {

/// This rank's part of the environments, rounded up so that every scene has the same number, which
/// fills vector lanes.
inline int own_environments(int environments, const Trainer::Context& context) {
  const int scenes = context.task.prototype().scene_count();
  const int unit = scenes == 1 ? 1 : 16 * scenes;
  return (context.ranks.share(environments) + unit - 1) / unit * unit;
}

}  // namespace deft::learning
