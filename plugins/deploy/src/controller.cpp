#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/controller.hpp>
#include <deft/services/reference.hpp>
#include <ranges>

#include "depth_input.hpp"
#include "reset_ramp.hpp"
#include "stall_watch.hpp"

namespace deft {
namespace {

// A working robot reports nothing beyond these.
constexpr float most_overshoot = 0.1F;  // Of a joint's limits, rad.
constexpr float most_overspeed = 2;     // Times its top speed.
constexpr float most_force = 1000;      // N

/// After this long without a call, s, the robot has come to rest.
constexpr double longest_delay = 0.1;
/// As in Dex-X, the arm takes up the student's targets over this many steps. The first would jolt
/// it.
constexpr float fade_in_steps = 15;
/// A smaller change to a target, rad, is not reported. The default margin alone makes one whenever
/// a finger is straight.
constexpr float least_limiting = 0.0201F;

TrainedPolicy load_student(const Catalog& catalog, const std::string& policy,
                           const ControllerSettings& settings) {
  TensorFile file = read_policy(catalog, policy);
  if (!file.description.value("options", Json::object()).contains("student")) {
    throw InputError(file.source +
                     ": this policy needs the object's pose; `deft distill` makes a student of it");
  }
  if (!settings.task.empty()) keep_task(file, settings.task);
  if (file.description["task"] == several_tasks)
    throw InputError(file.source + ": this student has several tasks; name one");
  std::vector<std::string> changes = settings.settings;
  changes.emplace_back("deployed=true");
  if (!settings.demo.empty())
    changes.push_back(
        "demos=" +
        Json::array({settings.demo}).dump(-1, ' ', false, Json::error_handler_t::replace));
  return {catalog, file, changes};
}

bool all_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace

struct Controller::Parts {
  ResetRamp ramp;
  DepthCamera camera;
  DepthInput depth{camera};
  StallWatch stalls{};
};

Controller::Controller(const Catalog& catalog, const std::string& policy,
                       const ControllerSettings& settings)
    : settings_(settings),
      student_(load_student(catalog, policy, settings)),
      runner_(student_.task()),
      limiter_(scene().robot, settings.safety),
      parts_(new Parts{{scene(), settings.safety.ramp_speed}, DepthCamera(camera_options())}),
      observation_(1, student_.task().actor().size()),
      action_(1, student_.task().action_size()),
      wanted_(scene().robot.actuators.size()),
      positions_(wanted_.size()),
      speeds_(wanted_.size()) {
  if (find_env<Deployable>(runner_.env()) == nullptr)
    throw InputError(
        fmt::format("task '{}' cannot read a real robot's sensors", student_.task().name()));
  reset();
}

Controller::Controller(Controller&&) noexcept = default;
Controller::~Controller() = default;

Options Controller::camera_options() const {
  return Options(student_.task().options().json().value("camera", Json::object()));
}

void Controller::reset() {
  runner_.start(Random(settings_.seed), start_, wanted_);
  state_ = start_;
  phase_ = Phase::homing;
  just_reset_ = true;
  parts_->ramp.forget_route();
  parts_->stalls.reset();
  steps_ = 0;
}

void Controller::start() {
  if (phase_ != Phase::ready) throw std::logic_error("the robot is not at the demo's start");
  phase_ = Phase::performing;
  frame_due_ = 0;
  targets_at(scene().robot, start_.joint_positions, wanted_);
  asked_ = wanted_;
}

Controller::Hold Controller::hold_for(Hold hold, std::string cause) {
  if (phase_ != Phase::stopped) cause_ = std::move(cause);
  return hold;
}

Controller::Hold Controller::stop_for(Hold hold, std::string cause) {
  limiter_.yield(measured());
  if (phase_ != Phase::stopped) stop_ = hold_for(hold, std::move(cause));
  phase_ = Phase::stopped;
  return stop_;
}

Controller::Hold Controller::check_joints(const RobotReport& report) {
  const Robot& robot = scene().robot;
  if (report.joint_positions.size() != robot.joints.size() ||
      report.joint_velocities.size() != robot.joints.size()) {
    throw InputError(fmt::format(
        "the robot has {} joints, but {} positions and {} velocities were given",
        robot.joints.size(), report.joint_positions.size(), report.joint_velocities.size()));
  }
  if (!all_finite(report.joint_positions) || !all_finite(report.joint_velocities))
    return hold_for(Hold::not_finite, "a joint's position or speed is not finite");
  const auto implausible = [&](std::size_t joint) {
    return hold_for(Hold::implausible,
                    fmt::format("joint '{}' cannot be at {:.4g}, moving at {:.4g}; give radians",
                                robot.joints[joint].name, report.joint_positions[joint],
                                report.joint_velocities[joint]));
  };
  for (std::size_t index = 0; index < robot.joints.size(); ++index) {
    const Joint& joint = robot.joints[index];
    const float position = report.joint_positions[index];
    if (position < joint.lower - most_overshoot || position > joint.upper + most_overshoot ||
        std::abs(report.joint_velocities[index]) > most_overspeed * joint.max_speed)
      return implausible(index);
  }
  for (std::size_t servo = 0; servo < robot.actuators.size(); ++servo) {
    const int joint = robot.actuators[servo].joint;
    if (!limiter_.can_hold(servo, report.joint_positions[joint])) return implausible(joint);
  }
  return Hold::none;
}

Controller::Hold Controller::check_senses(const RobotReport& report, double now) {
  const SafetyLimits& limits = settings_.safety;
  const std::span<const float> forces = report.readings.fingertip_forces;
  const bool has_depth = !report.readings.depth.empty() || !report.depth_millimetres.empty();
  for (const auto& [sense, given, time, max_age] :
       {std::tuple{"joint", true, report.joints_time, limits.max_age},
        {"touch", !forces.empty(), report.forces_time, limits.max_touch_age},
        {"depth", has_depth, report.depth_time, limits.max_depth_age}}) {
    const double age = now - time;
    if (given && !(age >= -limits.max_age && age <= std::max(max_age, limits.max_age)))
      return hold_for(Hold::stale, fmt::format("the {} reading is {:.3g} s old", sense, age));
  }
  if (latest_time_ && now <= *latest_time_)
    return hold_for(Hold::stale, "the clock has not advanced");
  if (!all_finite(forces)) return hold_for(Hold::not_finite, "a fingertip force is not finite");
  if (std::ranges::any_of(forces, [](float force) { return std::abs(force) > most_force; }))
    return hold_for(Hold::implausible, "a fingertip force is over 1,000; give newtons");
  return Hold::none;
}

bool Controller::take_joints(const RobotReport& report) {
  std::ranges::copy(report.joint_positions, state_.joint_positions.begin());
  std::ranges::copy(report.joint_velocities, state_.joint_velocities.begin());
  targets_at(scene().robot, state_.joint_positions, positions_);
  targets_at(scene().robot, state_.joint_velocities, speeds_);
  joints_time_ = report.joints_time;
  if (limiter_.targets().empty()) limiter_.start_at(positions_);
  const bool displaced = limiter_.keep_near(measured());
  if (displaced && !just_reset_)
    stop_for(Hold::displaced, "the robot was moved away from its targets");
  if (displaced) limiter_.yield(measured());
  just_reset_ = false;
  return displaced;
}

Controller::Command Controller::step(const RobotReport& report, double now) {
  const Hold of_joints = check_joints(report);
  Hold hold = of_joints != Hold::none ? of_joints : check_senses(report, now);
  const double elapsed = latest_time_ ? now - *latest_time_ : scene().control_period;
  if (std::isfinite(now)) latest_time_ = now;
  // Whatever else is wrong, the targets stay near the newest joints that are known.
  const bool fresh = std::abs(now - report.joints_time) <= settings_.safety.max_age;
  const bool newer =
      !limiter_.targets().empty() && report.joints_time > joints_time_ && report.joints_time < now;
  const bool displaced = of_joints == Hold::none && (fresh || newer) && take_joints(report);

  limited_ = false;
  if (elapsed > longest_delay) limiter_.freeze();
  if (phase_ == Phase::stopped) hold = stop_;
  if (hold == Hold::none && !displaced) hold = advance(report, elapsed);
  if (hold == Hold::none) return {limiter_.targets(), phase_, hold, limited_};
  limiter_.freeze();
  return {limiter_.targets(), phase_, hold, false, cause_};
}

Controller::Hold Controller::advance(const RobotReport& report, double elapsed) {
  // Calls that come early must not move the targets faster, nor late ones further.
  const float seconds = std::min(scene().control_period, static_cast<float>(elapsed));
  if (!(seconds > 0)) return Hold::none;
  const bool with_fingers = phase_ == Phase::approaching && parts_->ramp.is_settling();
  if (const auto servo = parts_->stalls.update(limiter_, positions_, seconds, with_fingers)) {
    const Robot& robot = scene().robot;
    return stop_for(Hold::blocked, fmt::format("joint '{}' does not follow its target",
                                               robot.joints[robot.actuators[*servo].joint].name));
  }
  if (phase_ == Phase::performing) return perform(report, elapsed, seconds);
  if (phase_ != Phase::finished) return follow_ramp(seconds);
  limiter_.brake(measured(), seconds);
  return Hold::none;
}

Controller::Hold Controller::follow_ramp(float seconds) {
  ResetRamp& ramp = parts_->ramp;
  if (!ramp.has_route()) {
    if (!limiter_.at_rest()) {
      limiter_.brake(measured(), seconds);
      return Hold::none;
    }
    targets_at(scene().robot, start_.joint_positions, wanted_);
    if (const std::string cause = ramp.plan(limiter_, wanted_); !cause.empty())
      return stop_for(Hold::unsafe_ramp, "on the way to the demo's start, " + cause);
  }
  constexpr std::array phases{Phase::homing, Phase::approaching, Phase::ready};
  phase_ = phases[static_cast<std::size_t>(ramp.follow(limiter_, measured(), seconds))];
  return Hold::none;
}

Controller::Hold Controller::perform(const RobotReport& report, double elapsed, float seconds) {
  // The demo keeps its own pace if calls come early, and waits for an arm that has fallen behind.
  const double period = scene().control_period;
  frame_due_ = std::min(frame_due_ + elapsed, 1.5 * period);
  if (frame_due_ >= period / 2 && limiter_.arm_lag() < settings_.safety.arm_step) {
    if (const Hold hold = decide(report); hold != Hold::none) return hold;
    frame_due_ -= period;
  }
  if (phase_ == Phase::finished) {
    limiter_.brake(measured(), seconds);
    return Hold::none;
  }
  limiter_.move(wanted_, measured(), seconds);
  limited_ = !std::ranges::equal(wanted_, limiter_.targets(), [](float wanted, float target) {
    return std::abs(wanted - target) < least_limiting;
  });
  return Hold::none;
}

Controller::Hold Controller::decide(const RobotReport& report) {
  Readings readings = report.readings;
  readings.depth = parts_->depth.convert(readings.depth, report.depth_millimetres);
  const Vec3& work = start_.objects[workcell::object].pose.position;
  if (is_out_of_scale(readings.depth, (work - parts_->camera.pose.position).norm())) {
    return hold_for(Hold::depth_units,
                    "the depth image is not in metres; millimetres go in depth_millimetres");
  }
  update_links(scene().robot, state_);
  if (!find_env<Deployable>(runner_.env())->sense(state_, readings))
    return hold_for(Hold::blind, "too few pixels of the depth image have a return");
  if (steps_ > 0 && runner_.advance(state_) != Outcome::running) {
    phase_ = Phase::finished;
    return Hold::none;
  }
  if (steps_ % student_.task().decision_interval() == 0) {
    runner_.observe(state_, {observation_.data(), static_cast<std::size_t>(observation_.size())},
                    /*privileged=*/false);
    student_.policy().act(observation_, action_);
  }
  ++steps_;
  if (!action_.allFinite()) return hold_for(Hold::not_finite, "the student's action is not finite");
  runner_.act({action_.data(), static_cast<std::size_t>(action_.size())}, state_, asked_);
  const float share = ramp(static_cast<float>(steps_), 0, fade_in_steps);
  for (const auto [servo, actuator] : std::views::enumerate(scene().robot.actuators))
    wanted_[servo] = std::lerp(start_.joint_positions[actuator.joint], asked_[servo],
                               limiter_.in_arm(servo) ? share : 1);
  return Hold::none;
}

}  // namespace deft
