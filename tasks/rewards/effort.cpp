// Penalties on how a policy moves, for any task.
#include <algorithm>
#include <deft/reward.hpp>
#include <vector>

namespace deft {
namespace {

/// The squared excess of each unclamped action over a threshold. It keeps means off the clamp.
class ActionBound : public Reward {
 public:
  explicit ActionBound(const Context& context)
      : threshold_(context.options.number("threshold", 0.9, non_negative)) {}

  float operator()(const Transition& transition) const override {
    float sum = 0;
    for (const float action : transition.action)
      sum += square(std::max(0.F, std::abs(action) - threshold_));
    return sum;
  }

 private:
  float threshold_;
};

/// The squared change of each action.
class ActionRate : public Reward {
 public:
  float operator()(const Transition& transition) const override {
    float sum = 0;
    for (std::size_t i = 0; i < transition.action.size(); ++i)
      sum += square(transition.action[i] - transition.previous_action[i]);
    return sum;
  }
};

/// The squared change of each target, with its command range mapped to [-1, 1].
class TargetRate : public Reward {
 public:
  explicit TargetRate(const Context& context) {
    for (const Actuator& actuator : context.scene.robot.actuators)
      scales_.push_back(2 / (actuator.upper - actuator.lower));
  }

  float operator()(const Transition& transition) const override {
    float sum = 0;
    for (std::size_t i = 0; i < scales_.size(); ++i) {
      sum += square(scales_[i] * (transition.targets[i] - transition.previous_targets[i]));
    }
    return sum;
  }

 private:
  std::vector<float> scales_;
};

}  // namespace
}  // namespace deft

DEFT_REWARD(action_bound, deft::ActionBound);
DEFT_REWARD(action_rate, deft::ActionRate);
DEFT_REWARD(target_rate, deft::TargetRate);
