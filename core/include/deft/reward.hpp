#pragma once

#include <deft/plugin.hpp>
#include <span>

namespace deft {

/// One control step of one environment.
struct Transition {
  const State& state;                      ///< After the step.
  std::span<const float> action;           ///< As the policy gave it, unclamped.
  std::span<const float> previous_action;  ///< Of the control step before; zero at the start.
  std::span<const float> targets;          ///< One per actuator.
  std::span<const float> previous_targets;
};

/// A reward term that any task can use: a recipe adds it by giving its name a weight.
/// One instance serves all environments and threads.
class Reward {
 public:
  using Context = SceneContext;
  static constexpr std::string_view kind = "reward";

  virtual ~Reward() = default;
  /// The unweighted value. Penalties are positive here and take a negative weight.
  virtual float operator()(const Transition& transition) const = 0;
};

}  // namespace deft
