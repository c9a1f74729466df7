#include "reset_ramp.hpp"

#include <deft/services/reference.hpp>

namespace deft {
namespace {

constexpr float peak_over_mean = 1.5F;  // Of a smoothstep's speed.
constexpr float shortest_leg = 0.3F;    // s, so that a short one has no jolt.
constexpr float settling = 0.5F;        // s
/// Targets this far behind, rad, are still on the line that was checked.
constexpr float most_lag = 0.005F;
constexpr float arrival = 1e-6F;  // rad

}  // namespace

ResetRamp::ResetRamp(const Robot& robot, float speed)
    : robot_(robot),
      clearance_(robot, workcell::table_height),
      speed_(speed),
      wanted_(robot.actuators.size()) {}

std::string ResetRamp::plan(const Limiter& limiter, std::vector<float> goal) {
  const std::vector<float> here(limiter.targets().begin(), limiter.targets().end());
  std::vector<float> home;
  home.reserve(here.size());
  for (const Actuator& servo : robot_.actuators) home.push_back(robot_.joints[servo.joint].rest);
  limiter.clamp(home);
  limiter.clamp(goal);
  // Fingers that open beside the table may sweep into it, and can wait until the arm has left.
  std::vector<float> arm_home = home;
  for (std::size_t servo = 0; servo < here.size(); ++servo) {
    if (!limiter.in_arm(servo)) arm_home[servo] = here[servo];
  }

  std::string first_cause;
  for (const auto& route : {std::vector{here, home, goal}, {here, arm_home, goal}, {here, goal}}) {
    // Only the robot's own place and the demo's start are excused for being near something.
    std::string cause = route.size() > 2 ? clearance_.along(route[1], route[1]) : "";
    for (std::size_t leg = 0; cause.empty() && leg + 1 < route.size(); ++leg)
      cause = clearance_.between(route[leg], route[leg + 1]);
    if (cause.empty()) {
      waypoints_ = route;
      begin_leg(0);
      return "";
    }
    if (first_cause.empty()) first_cause = cause;
  }
  return first_cause;
}

void ResetRamp::begin_leg(std::size_t leg) {
  float furthest = 0;
  for (std::size_t servo = 0; servo < wanted_.size(); ++servo)
    furthest = std::max(furthest, std::abs(waypoints_[leg + 1][servo] - waypoints_[leg][servo]));
  leg_ = leg;
  leg_seconds_ = shortest_leg + peak_over_mean * furthest / speed_;
  elapsed_ = 0;
}

ResetRamp::Stage ResetRamp::follow(Limiter& limiter, const Limiter::Measured& measured,
                                   float seconds) {
  const std::vector<float>& end = waypoints_[leg_ + 1];
  const float done = ramp(elapsed_ + seconds, 0, leg_seconds_);
  for (std::size_t servo = 0; servo < wanted_.size(); ++servo)
    wanted_[servo] = std::lerp(waypoints_[leg_][servo], end[servo], done * done * (3 - 2 * done));
  limiter.move(wanted_, measured, seconds, speed_);
  // It waits for an arm that lags, and so never leaves the line. A caught finger often comes free.
  if (limiter.arm_lag() < most_lag) elapsed_ += seconds;
  if (!on_last_leg()) {
    if (done == 1 && limiter.arm_lag() < arrival) begin_leg(leg_ + 1);
  } else if (elapsed_ > leg_seconds_ + settling && std::ranges::equal(limiter.targets(), end)) {
    return Stage::arrived;
  }
  return on_last_leg() ? Stage::approaching : Stage::homing;
}

}  // namespace deft
