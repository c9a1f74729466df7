#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/safety.hpp>

namespace deft {

Limiter::Limiter(const Robot& robot, const SafetyLimits& limits) {
  const auto above_zero = [](double value) { return value > 0; };
  if (!(limits.margin >= 0) ||
      !std::ranges::all_of(
          std::array<double, 6>{limits.arm_speed, limits.hand_speed, limits.arm_step,
                                limits.hand_step, limits.ramp_speed, limits.max_age},
          above_zero))
    throw InputError("safety limits must be above zero, and the margin at least zero");
  std::vector<bool> in_arm(robot.joints.size());
  for (const Hand& hand : robot.hands) {
    for (const int joint : joints_above(robot, hand.palm)) in_arm[joint] = true;
  }
  for (const Actuator& servo : robot.actuators) {
    const Joint& joint = robot.joints[servo.joint];
    const bool arm = in_arm[servo.joint];
    limits_.push_back({std::max(servo.lower, joint.lower + limits.margin),
                       std::min(servo.upper, joint.upper - limits.margin),
                       std::min(joint.max_speed, arm ? limits.arm_speed : limits.hand_speed),
                       arm ? limits.arm_step : limits.hand_step});
    if (limits_.back().lower > limits_.back().upper) {
      throw InputError(
          fmt::format("a margin of {} leaves joint '{}' no range", limits.margin, joint.name));
    }
  }
}

void Limiter::clamp(std::span<float> positions) const {
  for (std::size_t i = 0; i < limits_.size(); ++i)
    positions[i] = std::clamp(positions[i], limits_[i].lower, limits_[i].upper);
}

void Limiter::start_at(std::span<const float> positions) {
  targets_.assign(positions.begin(), positions.end());
  clamp(targets_);
}

bool Limiter::move(std::span<const float> wanted, std::span<const float> measured, float seconds) {
  bool arrived = true;
  for (std::size_t i = 0; i < limits_.size(); ++i) {
    const auto [lower, upper, speed, step] = limits_[i];
    float& target = targets_[i];
    // Each range holds the last target, so a joint that is pushed away never drags its target
    // along.
    const float least =
        std::max({lower, target - speed * seconds, std::min(target, measured[i] - step)});
    const float most =
        std::min({upper, target + speed * seconds, std::max(target, measured[i] + step)});
    target = std::clamp(wanted[i], least, most);
    arrived = arrived && target == wanted[i];
  }
  return arrived;
}

}  // namespace deft
