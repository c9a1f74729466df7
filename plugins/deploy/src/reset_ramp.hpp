#pragma once

#include <deft/scene.hpp>
#include <deft/services/clearance.hpp>
#include <deft/services/safety.hpp>
#include <string>
#include <vector>

namespace deft {

/// The way to a demo's start: straight in joint space, through the rest pose where that is safe,
/// and down from above the start where the table is otherwise in the way.
class ResetRamp {
 public:
  enum class Leg : unsigned char { homing, approaching, arrived };

  /// `scene` is a workcell's, and must outlive the ramp. `speed` is the peak, per second.
  ResetRamp(const Scene& scene, float speed);

  void forget_route() { waypoints_.clear(); }
  [[nodiscard]] bool has_route() const { return !waypoints_.empty(); }
  /// Whether the end has been asked for, and only the robot is still to get there.
  [[nodiscard]] bool is_settling() const {
    return has_route() && on_last_leg() && elapsed_ >= leg_seconds_;
  }
  /// From the limiter's targets. Returns why there is no safe route; empty if there is one.
  std::string plan(const Limiter& limiter, std::vector<float> goal);
  /// Moves the limiter's targets along the route.
  Leg follow(Limiter& limiter, const Limiter::Measured& measured, float seconds);

 private:
  [[nodiscard]] bool on_last_leg() const { return leg_ + 2 == waypoints_.size(); }
  /// The same pose of the hand, higher up.
  [[nodiscard]] std::vector<float> raised(std::vector<float> pose) const;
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
