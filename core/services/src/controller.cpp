#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/controller.hpp>

namespace deft {
namespace {

// A working robot reports nothing beyond these.
constexpr float most_overshoot = 0.1F;  // Of a joint's limits, rad.
constexpr float most_overspeed = 2;     // Times its top speed.
constexpr float most_force = 1000;      // N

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

Controller::Controller(const Catalog& catalog, const std::string& policy,
                       const ControllerSettings& settings)
    : settings_(settings),
      student_(load_student(catalog, policy, settings)),
      env_(student_.task().prototype().clone()),
      limiter_(scene().robot, settings.safety),
      observation_(1, student_.task().actor().size()),
      action_(1, student_.task().action_size()),
      wanted_(scene().robot.actuators.size()),
      measured_(wanted_.size()) {
  reset();
}

Options Controller::camera_options() const {
  return Options(student_.task().options().json().value("camera", Json::object()));
}

void Controller::reset() {
  Dynamics unused;
  random_ = Random(settings_.seed);
  start_episode(*env_, start_, unused, random_);
  state_ = start_;
  phase_ = Phase::homing;
  ramp_from_.clear();
  steps_ = 0;
}

void Controller::start() {
  if (phase_ != Phase::ready) throw std::logic_error("the robot is not at the demo's start yet");
  phase_ = Phase::performing;
  targets_at(scene().robot, start_.joint_positions, wanted_);
}

Controller::Hold Controller::check(const RobotReport& report, double now) const {
  const std::vector<Joint>& joints = scene().robot.joints;
  if (report.joint_positions.size() != joints.size() ||
      report.joint_velocities.size() != joints.size()) {
    throw InputError(
        fmt::format("the robot has {} joints, but {} positions and {} velocities were given",
                    joints.size(), report.joint_positions.size(), report.joint_velocities.size()));
  }
  const auto [depth, forces] = report.readings;
  const auto fresh = [&](double time) { return std::abs(now - time) <= settings_.safety.max_age; };
  if (!fresh(report.joints_time) || !(forces.empty() || fresh(report.forces_time)) ||
      !(depth.empty() || fresh(report.depth_time)) || (latest_time_ && now <= *latest_time_))
    return Hold::stale;
  if (!all_finite(report.joint_positions) || !all_finite(report.joint_velocities) ||
      !all_finite(forces))
    return Hold::not_finite;
  for (std::size_t index = 0; const Joint& joint : joints) {
    const float position = report.joint_positions[index];
    if (position < joint.lower - most_overshoot || position > joint.upper + most_overshoot ||
        std::abs(report.joint_velocities[index++]) > most_overspeed * joint.max_speed)
      return Hold::implausible;
  }
  return std::ranges::any_of(forces, [](float force) { return std::abs(force) > most_force; })
             ? Hold::implausible
             : Hold::none;
}

Controller::Command Controller::step(const RobotReport& report, double now) {
  Hold hold = check(report, now);
  // Calls that come early must not move the targets faster, nor late ones further.
  const double period = scene().control_period;
  const auto seconds =
      static_cast<float>(latest_time_ ? std::min(period, now - *latest_time_) : period);
  if (std::isfinite(now)) latest_time_ = now;
  if (hold != Hold::none) return {limiter_.targets(), phase_, hold};

  std::ranges::copy(report.joint_positions, state_.joint_positions.begin());
  std::ranges::copy(report.joint_velocities, state_.joint_velocities.begin());
  targets_at(scene().robot, state_.joint_positions, measured_);
  if (limiter_.targets().empty()) limiter_.start_at(measured_);
  bool limited = false;
  if (phase_ == Phase::homing || phase_ == Phase::approaching) {
    follow_ramp(seconds);
  } else if (phase_ == Phase::performing) {
    hold = perform(report.readings);
    if (hold == Hold::none && phase_ == Phase::performing)
      limited = !limiter_.move(wanted_, measured_, seconds);
  }
  return {limiter_.targets(), phase_, hold, limited};
}

void Controller::begin_ramp(std::span<const float> to) {
  ramp_from_.assign(limiter_.targets().begin(), limiter_.targets().end());
  ramp_to_.assign(to.begin(), to.end());
  limiter_.clamp(ramp_to_);
  float furthest = 0;
  for (std::size_t i = 0; i < to.size(); ++i)
    furthest = std::max(furthest, std::abs(ramp_to_[i] - ramp_from_[i]));
  constexpr float peak_over_mean = 1.5F;  // Of a smoothstep's speed.
  ramp_seconds_ = scene().control_period + peak_over_mean * furthest / settings_.safety.ramp_speed;
  ramp_elapsed_ = 0;
}

void Controller::follow_ramp(float seconds) {
  if (ramp_from_.empty()) {
    const Robot& robot = scene().robot;
    std::ranges::transform(robot.actuators, wanted_.begin(),
                           [&](const Actuator& servo) { return robot.joints[servo.joint].rest; });
    begin_ramp(wanted_);
  }
  const float done = ramp(ramp_elapsed_ + seconds, 0, ramp_seconds_);
  for (std::size_t i = 0; i < wanted_.size(); ++i)
    wanted_[i] = std::lerp(ramp_from_[i], ramp_to_[i], done * done * (3 - 2 * done));
  // The ramp waits for a robot that lags, and so never has to catch up.
  if (!limiter_.move(wanted_, measured_, seconds)) return;
  ramp_elapsed_ += seconds;
  constexpr float settling = 0.5F;  // s
  if (phase_ == Phase::homing && done == 1) {
    phase_ = Phase::approaching;
    targets_at(scene().robot, start_.joint_positions, wanted_);
    begin_ramp(wanted_);
  } else if (ramp_elapsed_ > ramp_seconds_ + settling) {
    phase_ = Phase::ready;
  }
}

Controller::Hold Controller::perform(const Readings& readings) {
  update_links(scene().robot, state_);
  if (!env_->sense(state_, readings)) return Hold::blind;
  if (steps_ > 0 && env_->advance(state_, random_) != Outcome::running) {
    phase_ = Phase::finished;
    return Hold::none;
  }
  if (steps_++ % student_.task().decision_interval() == 0) {
    Recorder recorder({observation_.data(), static_cast<std::size_t>(observation_.size())});
    env_->observe(state_, recorder);
    student_.policy().act(observation_, action_);
  }
  if (!action_.allFinite()) return Hold::not_finite;
  env_->act({action_.data(), static_cast<std::size_t>(action_.size())}, state_, wanted_);
  return Hold::none;
}

}  // namespace deft
