#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/safety.hpp>

namespace deft {
namespace {

constexpr double slide_per_radian = 0.1;  // m
/// libfranka keeps this far inside its limits of speed and acceleration.
constexpr double makers_tolerance = 1e-3;
/// Targets keep to this share of a limit, so that rounding them to float never takes them over it.
constexpr double rounding_share = 0.9995;

/// The FR3 faults if a joint nears an end faster than sqrt(slope * room) - offset. The figures are
/// those of libfranka's rate_limiting.h.
struct Fr3Joint {
  std::string_view name;
  double slope, offset, lower, upper;
};
constexpr std::array<Fr3Joint, 7> fr3_joints{{{"fr3_joint1", 12, 0.3, -2.7501, 2.7501},
                                              {"fr3_joint2", 5.17, 0.2, -1.7918, 1.7918},
                                              {"fr3_joint3", 7, 0.2, -2.9065, 2.9065},
                                              {"fr3_joint4", 8, 0.3, -3.0481, -0.1458},
                                              {"fr3_joint5", 34, 0.35, -2.8101, 2.8101},
                                              {"fr3_joint6", 11, 0.35, 0.54092, 4.5205},
                                              {"fr3_joint7", 34, 0.35, -3.0196, 3.0196}}};
constexpr double fr3_acceleration = 10;  // rad/s^2

void validate(const SafetyLimits& limits, std::size_t arm_servos) {
  const auto above_zero = [](double value) { return value > 0; };
  const auto finite = [](float value) { return value > 0 && value < unlimited; };
  if (!(limits.margin >= 0) ||
      !std::ranges::all_of(
          std::array<double, 9>{limits.arm_speed, limits.hand_speed, limits.arm_step,
                                limits.hand_step, limits.ramp_speed, limits.max_age,
                                limits.max_depth_age, limits.max_touch_age,
                                limits.arm_acceleration},
          above_zero) ||
      !std::ranges::all_of(limits.arm_stiffness, finite) ||
      !std::ranges::all_of(limits.arm_damping, finite))
    throw InputError("safety limits must be above zero, and the margin at least zero");
  if (limits.arm_stiffness.size() != limits.arm_damping.size() ||
      (!limits.arm_stiffness.empty() && limits.arm_stiffness.size() != arm_servos)) {
    throw InputError(fmt::format(
        "arm_stiffness and arm_damping need a value for each of the arm's {} actuators, or none",
        arm_servos));
  }
}

}  // namespace

std::vector<bool> arm_joints(const Robot& robot) {
  std::vector<bool> in_arm(robot.joints.size(), robot.hands.empty());
  for (const Hand& hand : robot.hands) {
    for (const int joint : joints_above(robot, hand.palm)) in_arm[joint] = true;
  }
  return in_arm;
}

Limiter::Limiter(const Robot& robot, const SafetyLimits& limits) {
  const std::vector<bool> in_arm = arm_joints(robot);
  validate(limits, std::ranges::count_if(robot.actuators,
                                         [&](const Actuator& one) { return in_arm[one.joint]; }));
  for (std::size_t arm_index = 0; Actuator actuator : robot.actuators) {
    const Joint& joint = robot.joints[actuator.joint];
    Servo& servo = servos_.emplace_back();
    servo.in_arm = in_arm[actuator.joint];
    servo.unit = joint.type == JointType::prismatic ? slide_per_radian : 1;
    const auto margin = static_cast<float>(servo.unit * limits.margin);
    servo.range = {std::max(actuator.lower, joint.lower + margin),
                   std::min(actuator.upper, joint.upper - margin)};
    if (servo.range.low > servo.range.high) {
      throw InputError(
          fmt::format("a margin of {} leaves joint '{}' no range", limits.margin, joint.name));
    }
    servo.top_speed =
        rounding_share *
        std::min<double>(joint.max_speed,
                         servo.unit * (servo.in_arm ? limits.arm_speed : limits.hand_speed));
    servo.step = rounding_share * servo.unit * (servo.in_arm ? limits.arm_step : limits.hand_step);
    servo.most_lead = static_cast<float>(servo.step);
    if (!servo.in_arm) continue;

    if (!limits.arm_stiffness.empty()) {
      actuator.kp = limits.arm_stiffness[arm_index];
      actuator.kd = limits.arm_damping[arm_index];
    }
    ++arm_index;
    servo.most_lead =
        static_cast<float>(std::min(servo.step, rounding_share * actuator.effort / actuator.kp));
    servo.lag = actuator.kd / actuator.kp;
    servo.acceleration = servo.unit * limits.arm_acceleration;
    for (const Fr3Joint& fr3 : fr3_joints) {
      if (!joint.name.ends_with(fr3.name)) continue;
      servo.acceleration = std::min(servo.acceleration, fr3_acceleration);
      servo.makers_slowing = {fr3.slope / 2, fr3.offset + makers_tolerance};
      servo.makers_ends = {fr3.lower, fr3.upper};
    }
    servo.acceleration *= rounding_share;
  }
}

double Limiter::Slowing::speed(double room, double seconds) const {
  if (std::isinf(room) || std::isinf(deceleration)) return room / seconds;
  // The root of (speed + offset)^2 = 2 * deceleration * (room - speed * seconds).
  const double half = offset + deceleration * seconds;
  const double spare = std::max(0., 2 * deceleration * room - offset * offset);
  return std::sqrt(half * half + spare) - half;
}

Limiter::Range Limiter::Servo::window(double position, double joint_speed) const {
  // A moving joint's damping takes up part of the pull, so its target may be further ahead.
  const double trail = lag * joint_speed;
  return {position + std::clamp(trail - most_lead, -step, 0.),
          position + std::clamp(trail + most_lead, 0., step)};
}

double Limiter::Servo::catch_up_share(double seconds) const {
  const double behind = std::abs(last_wanted - target);
  const double half_change = acceleration * seconds / 2;
  if (behind <= 2 * half_change * seconds) return 1;
  const double closing =
      std::sqrt(half_change * half_change + 2 * acceleration * behind) - half_change;
  return closing * seconds / behind;
}

Limiter::Range Limiter::Servo::speeds_within(double position, double joint_speed,
                                             double seconds) const {
  const Range near = window(position, joint_speed);
  // An edge moves on with its joint, but only after this step.
  const auto towards = [&](double room, double edge_speed) {
    const double along = std::max(0., std::min(edge_speed, room / seconds));
    const double spare = std::max(0., room - along * seconds);
    return std::min(top_speed, along + Slowing{acceleration}.speed(spare, seconds));
  };
  return {-towards(target - near.low, -joint_speed), towards(near.high - target, joint_speed)};
}

void Limiter::Servo::advance(double position, double joint_speed, double seconds) {
  // Each limit overrides those before it.
  double next = next_speed;
  if (in_arm) {
    const Slowing braking{acceleration};
    next = speeds_within(position, joint_speed, seconds).clamp(next);
    next = std::clamp(next, speed - acceleration * seconds, speed + acceleration * seconds);
    next = std::clamp(next, -braking.speed(target - range.low, seconds),
                      braking.speed(range.high - target, seconds));
    next = std::clamp(next, -makers_slowing.speed(target - makers_ends.low, seconds),
                      makers_slowing.speed(makers_ends.high - target, seconds));
  }
  next = std::clamp(next, -top_speed, top_speed);
  const double moved = range.clamp(window(position, joint_speed).clamp(target + next * seconds));
  speed = std::clamp((moved - target) / seconds, std::min(next, 0.), std::max(next, 0.));
  target = moved;
}

void Limiter::Servo::rest_at(double position) {
  last_wanted = target = range.clamp(position);
  speed = 0;
}

bool Limiter::can_hold(std::size_t servo, float position) const {
  return std::abs(servos_[servo].range.clamp(position) - position) <= servos_[servo].step;
}

bool Limiter::at_rest() const {
  return std::ranges::all_of(servos_, [](const Servo& servo) { return servo.speed == 0; });
}

float Limiter::arm_lag() const {
  double furthest = 0;
  for (const Servo& servo : servos_) {
    if (servo.in_arm)
      furthest = std::max(furthest, std::abs(servo.last_wanted - servo.target) / servo.unit);
  }
  return static_cast<float>(furthest);
}

void Limiter::clamp(std::span<float> positions) const {
  for (std::size_t i = 0; i < servos_.size(); ++i)
    positions[i] = static_cast<float>(servos_[i].range.clamp(positions[i]));
}

void Limiter::publish() {
  targets_.resize(servos_.size());
  std::ranges::transform(servos_, targets_.begin(),
                         [](const Servo& servo) { return static_cast<float>(servo.target); });
}

void Limiter::start_at(std::span<const float> positions) {
  for (std::size_t i = 0; i < servos_.size(); ++i) servos_[i].rest_at(positions[i]);
  publish();
}

void Limiter::freeze() {
  for (Servo& servo : servos_) servo.speed = 0;
}

bool Limiter::keep_near(const Measured& measured) {
  // In one step, rad. An object that slips may fling a finger at its top speed.
  constexpr double most_arm_push = 0.05;
  constexpr double most_finger_push = 0.6;
  bool displaced = false;
  for (std::size_t i = 0; i < servos_.size(); ++i) {
    Servo& servo = servos_[i];
    const double position = measured.positions[i];
    const double drawn =
        servo.range.clamp(servo.window(position, measured.speeds[i]).clamp(servo.target));
    // A joint that merely stops also draws its target in, but has not gone anywhere.
    const double pushed =
        std::min(std::abs(drawn - servo.target), std::abs(position - servo.last_position));
    displaced =
        displaced || pushed > servo.unit * (servo.in_arm ? most_arm_push : most_finger_push);
    servo.target = drawn;
    servo.last_position = position;
  }
  publish();
  return displaced;
}

void Limiter::yield(const Measured& measured) {
  for (std::size_t i = 0; i < servos_.size(); ++i) {
    Servo& servo = servos_[i];
    const double position = measured.positions[i];
    // Fingers keep their grip, so that nothing is dropped.
    const bool gripping = !servo.in_arm && std::abs(servo.target - position) < servo.most_lead;
    servo.rest_at(gripping ? servo.target : position);
  }
  publish();
}

template <class Share>
double Limiter::least_in_arm(Share share_of) const {
  double least = 1;
  for (std::size_t i = 0; i < servos_.size(); ++i) {
    if (servos_[i].in_arm) least = std::min(least, share_of(i));
  }
  return least;
}

void Limiter::move(std::span<const float> wanted, const Measured& measured, float seconds,
                   float top_speed) {
  const double catch_up =
      least_in_arm([&](std::size_t i) { return servos_[i].catch_up_share(seconds); });
  for (std::size_t i = 0; i < servos_.size(); ++i) {
    Servo& servo = servos_[i];
    const double goal = servo.range.clamp(wanted[i]);
    const double behind = (servo.in_arm ? catch_up : 1) * (servo.last_wanted - servo.target);
    const double most = servo.unit * top_speed;
    servo.next_speed = std::clamp((goal - servo.last_wanted + behind) / seconds, -most, most);
    servo.last_wanted = goal;
  }
  advance(measured, seconds);
}

void Limiter::brake(const Measured& measured, float seconds) {
  for (Servo& servo : servos_) servo.next_speed = 0;
  advance(measured, seconds);
  for (Servo& servo : servos_) servo.last_wanted = servo.target;
}

/// The arm's joints are all slowed alike. Limiting each by itself would take the hand off its path,
/// and perhaps into the table.
void Limiter::advance(const Measured& measured, float seconds) {
  const double pace = least_in_arm([&](std::size_t i) {
    const Servo& servo = servos_[i];
    const Range allowed = servo.speeds_within(measured.positions[i], measured.speeds[i], seconds);
    return servo.next_speed == 0 ? 1 : allowed.clamp(servo.next_speed) / servo.next_speed;
  });
  const double change = least_in_arm([&](std::size_t i) {
    const Servo& servo = servos_[i];
    const double asked = std::abs(pace * servo.next_speed - servo.speed);
    return asked == 0 ? 1 : servo.acceleration * seconds / asked;
  });
  for (std::size_t i = 0; i < servos_.size(); ++i) {
    Servo& servo = servos_[i];
    if (servo.in_arm) servo.next_speed = std::lerp(servo.speed, pace * servo.next_speed, change);
    servo.advance(measured.positions[i], measured.speeds[i], seconds);
  }
  publish();
}

}  // namespace deft
