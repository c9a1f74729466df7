// Dex-X's deployment limits, on the targets of a robot's position servos.
#pragma once

#include <deft/robot.hpp>
#include <span>
#include <vector>

namespace deft {

/// Angles are in radians. A joint belongs to the arm if it is between the world and a palm.
struct SafetyLimits {
  float margin = 0.02F;  ///< Targets keep this far from the joints' limits.
  /// How fast a target may move, per second; never above the joint's own top speed.
  float arm_speed = 2.5F;
  float hand_speed = 8;
  /// How far a target may be moved ahead of the measured position. This bounds the servo's effort.
  float arm_step = 0.3F;
  float hand_step = 1;
  float ramp_speed = 0.5F;  ///< The peak of the reset ramp, per second.
  double max_age = 0.1;     ///< Readings older than this are stale, s.
};

/// Holds the targets, and moves them only as the limits allow. Values are one per actuator.
class Limiter {
 public:
  /// Throws InputError for limits that are not positive, or leave a joint no range.
  Limiter(const Robot& robot, const SafetyLimits& limits);

  /// Empty until `start_at`.
  [[nodiscard]] std::span<const float> targets() const { return targets_; }
  void start_at(std::span<const float> positions);
  /// Moves towards `wanted`, which must be finite, for `seconds`. Returns whether it got there.
  bool move(std::span<const float> wanted, std::span<const float> measured, float seconds);
  /// Brings positions within the range of targets.
  void clamp(std::span<float> positions) const;

 private:
  struct Limits {
    float lower, upper, speed, step;
  };
  std::vector<Limits> limits_;
  std::vector<float> targets_;
};

}  // namespace deft
