#pragma once

#include <deft/services/safety.hpp>
#include <string>
#include <vector>

#include "clearance.hpp"

namespace deft {

/// The way to a demo's start: straight in joint space, through the rest pose where that is safe.
class ResetRamp {
 public:
  enum class Stage : unsigned char { homing, approaching, arrived };

  /// `robot` stands in the workcell, and must outlive the ramp. `speed` is the peak, per second.
  ResetRamp(const Robot& robot, float speed);

  void forget_route() { waypoints_.clear(); }
  [[nodiscard]] bool has_route() const { return !waypoints_.empty(); }
  /// Whether the end has been asked for, and only the robot is still to get there.
  [[nodiscard]] bool is_settling() const {
    return has_route() && on_last_leg() && elapsed_ >= leg_seconds_;
  }
  /// From the limiter's targets. Returns why there is no safe route; empty if there is one.
  std::string plan(const Limiter& limiter, std::vector<float> goal);
  /// Moves the limiter's targets along the route.
  Stage follow(Limiter& limiter, const Limiter::Measured& measured, float seconds);

 private:
  [[nodiscard]] bool on_last_leg() const { return leg_ + 2 == waypoints_.size(); }
  void begin_leg(std::size_t leg);

  const Robot& robot_;
  Clearance clearance_;
  float speed_;
  std::vector<std::vector<float>> waypoints_;
  std::size_t leg_ = 0;
  float leg_seconds_ = 0, elapsed_ = 0;
  std::vector<float> wanted_;
};

}  // namespace deft
