#include "reset_ramp.hpp"

#include <deft/services/arm.hpp>
#include <deft/services/workcell.hpp>

namespace deft {
namespace {

constexpr float peak_over_mean = 1.5F;  // Of a smoothstep's speed.
constexpr float shortest_leg = 0.3F;    // s, so that a short one has no jolt.
constexpr float settling = 0.5F;        // s
/// Targets this far behind, rad, are still on the line that was checked.
constexpr float most_lag = 0.005F;
constexpr float arrival = 1e-6F;  // rad

}  // namespace

ResetRamp::ResetRamp(const Scene& scene, float speed)
    : robot_(scene.robot),
      clearance_(robot_, workcell::table_top(scene)),
      speed_(speed),
      wanted_(robot_.actuators.size()) {}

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

  std::vector<float> above = raised(goal);
  limiter.clamp(above);

  std::string first_cause;
  for (const auto& route : {std::vector{here, home, goal},
                            {here, arm_home, goal},
                            {here, goal},
                            {here, home, above, goal},
                            {here, arm_home, above, goal}}) {
    // Only the robot's own place and the demo's start are excused for being near something.
    std::string cause;
    for (std::size_t stop = 1; cause.empty() && stop + 1 < route.size(); ++stop)
      cause = clearance_.at(route[stop]);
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

std::vector<float> ResetRamp::raised(std::vector<float> pose) const {
  constexpr float lift = 0.15F;  // m: more than a hand sweeps below its wrist as it turns.
  constexpr int iterations = 30;
  const Arm arm(robot_);
  Eigen::Map<Arm::Joints> own(pose.data(), arm.size());
  Arm::Joints joints = own;
  arm.reach(joints, Pose{{0, 0, lift}} * arm.wrist(joints), own, iterations);
  own = joints;
  return pose;
}

void ResetRamp::begin_leg(std::size_t leg) {
  float furthest = 0;
  for (std::size_t servo = 0; servo < wanted_.size(); ++servo)
    furthest = std::max(furthest, std::abs(waypoints_[leg + 1][servo] - waypoints_[leg][servo]));
  leg_ = leg;
  leg_seconds_ = shortest_leg + peak_over_mean * furthest / speed_;
  elapsed_ = 0;
}

ResetRamp::Leg ResetRamp::follow(Limiter& limiter, const Limiter::Measured& measured,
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
    return Leg::arrived;
  }
  return on_last_leg() || leg_ > 0 ? Leg::approaching : Leg::homing;
}

}  // namespace deft
