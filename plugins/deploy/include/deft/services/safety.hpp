// The limits on the targets of a robot's position servos. docs/deployment.md gives their sources.
#pragma once

#include <deft/robot.hpp>
#include <span>
#include <vector>

namespace deft {

/// Angles are in radians; for a joint that slides, a radian stands for 0.1 m.
struct SafetyLimits {
  float margin = 0.02F;  ///< Targets keep this far from the joints' limits.
  /// How fast a target may move, per second; never above what the joint's maker allows.
  float arm_speed = 2.5F;
  float hand_speed = 8;
  /// How far a target may be from the measured position.
  float arm_step = 0.3F;
  float hand_step = 1;
  float ramp_speed = 0.5F;  ///< The peak of the reset ramp, per second.
  double max_age = 0.1;     ///< Joint readings older than this are stale, s.
  /// The same for the slower senses, which get at least `max_age`.
  double max_depth_age = 0.15;
  double max_touch_age = 1;
  float arm_acceleration = 10;  ///< Of a target, per second squared.
  /// The gains that the real arm runs with, one for each of its actuators; by default the model's.
  /// With them, no target asks for more than its joint's effort limit.
  std::vector<float> arm_stiffness{};
  std::vector<float> arm_damping{};
};

/// For each joint, whether it is between the world and a palm. A robot with no hand is all arm.
std::vector<bool> arm_joints(const Robot& robot);

/// Holds the targets, and moves them only as the limits allow. Values are one per actuator.
class Limiter {
 public:
  /// The driven joints as last reported.
  struct Measured {
    std::span<const float> positions, speeds;
  };

  /// Throws InputError for limits that are not positive, or leave a joint no range.
  Limiter(const Robot& robot, const SafetyLimits& limits);

  /// Empty until `start_at`.
  [[nodiscard]] std::span<const float> targets() const { return targets_; }
  [[nodiscard]] bool in_arm(std::size_t servo) const { return servos_[servo].in_arm; }
  /// How far a target may be from its joint while that stands still.
  [[nodiscard]] float most_lead(std::size_t servo) const { return servos_[servo].most_lead; }
  /// Whether some target in range is near enough to a joint at `position`.
  [[nodiscard]] bool can_hold(std::size_t servo, float position) const;
  [[nodiscard]] bool at_rest() const;
  /// The furthest that a target of the arm is from what was last wanted of it.
  [[nodiscard]] float arm_lag() const;
  /// Brings positions within the range of targets.
  void clamp(std::span<float> positions) const;

  void start_at(std::span<const float> positions);
  /// The targets stand still, and start from rest when they next move.
  void freeze();
  /// Draws in any target that is too far from its joint. Returns whether a joint went further from
  /// its target than the work could have pushed it.
  bool keep_near(const Measured& measured);
  /// Puts the arm's targets where its joints are, and those of any fingers that are far off.
  void yield(const Measured& measured);
  /// Follows `wanted`, which must be finite, for `seconds` and at no more than `top_speed`.
  void move(std::span<const float> wanted, const Measured& measured, float seconds,
            float top_speed = unlimited);
  /// Slows down as quickly as is allowed.
  void brake(const Measured& measured, float seconds);

 private:
  /// A speed limit that falls towards an end: sqrt(2 * deceleration * room) - offset.
  struct Slowing {
    double deceleration = 0;
    double offset = 0;

    /// The fastest that still meets it after a step of `seconds`.
    [[nodiscard]] double speed(double room, double seconds) const;
  };
  struct Range {
    double low, high;

    [[nodiscard]] double clamp(double value) const { return std::clamp(value, low, high); }
  };
  struct Servo {
    bool in_arm = false;
    double unit = 1;  ///< What a radian stands for.
    Range range{};
    double top_speed = 0, acceleration = 0, step = 0;
    float most_lead = 0;
    double lag = 0;  ///< Damping over stiffness, s.
    Slowing makers_slowing{};
    Range makers_ends{-unlimited, unlimited};

    double target = 0, speed = 0, next_speed = 0, last_wanted = 0, last_position = 0;

    /// The targets that are near enough to a joint, which always include its own position.
    [[nodiscard]] Range window(double position, double joint_speed) const;
    /// The share of its lag that a target can make up in a step, and still brake in time.
    [[nodiscard]] double catch_up_share(double seconds) const;
    /// The speeds from which a target can stop at the edge of its window.
    [[nodiscard]] Range speeds_within(double position, double joint_speed, double seconds) const;
    /// Moves at `next_speed`, or as near to that as the limits allow.
    void advance(double position, double joint_speed, double seconds);
    void rest_at(double position);
  };
  /// The least share, up to 1, that `share_of` gives the index of one of the arm's servos.
  template <class Share>
  [[nodiscard]] double least_in_arm(Share share_of) const;
  void advance(const Measured& measured, float seconds);
  void publish();

  std::vector<Servo> servos_;
  std::vector<float> targets_;
};

}  // namespace deft
