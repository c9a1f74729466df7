// Runs a student on a robot, with no simulator. docs/deployment.md walks through it.
#pragma once

#include <deft/services/safety.hpp>
#include <deft/trained_policy.hpp>
#include <optional>

namespace deft {

struct ControllerSettings {
  std::string task{};                   ///< Needed if the student has several.
  std::string demo{};                   ///< The one to perform; by default the task's first.
  std::uint64_t seed = 0;               ///< Picks one of the demo's placements on the table.
  std::vector<std::string> settings{};  ///< "key=value" changes, such as the camera's calibration.
  SafetyLimits safety{};
};

/// The latest of what the robot senses. Times are in seconds, on any one clock.
struct RobotReport {
  std::span<const float> joint_positions{};  ///< In the order of Scene::robot's joints.
  std::span<const float> joint_velocities{};
  Readings readings{};
  double joints_time = 0;
  double forces_time = 0;
  double depth_time = 0;
};

class Controller {
 public:
  enum class Phase : unsigned char {
    homing,       ///< From wherever the robot is to its rest pose.
    approaching,  ///< From there to the demo's start.
    ready,        ///< Waiting for `start`.
    performing,
    finished,  ///< Keeping the last targets.
  };
  /// Why the last targets were repeated.
  enum class Hold : unsigned char { none, stale, not_finite, implausible, blind };

  struct Command {
    /// One for each actuator, valid until the next step. Empty until a report has been accepted.
    std::span<const float> targets;
    Phase phase = Phase::homing;
    Hold hold = Hold::none;
    bool limited = false;  ///< Whether the safety limits changed what the student asked for.
  };

  /// `policy` is a student, as `read_policy` takes it. `catalog` must outlive the controller.
  Controller(const Catalog& catalog, const std::string& policy,
             const ControllerSettings& settings = {});

  /// Call it once each Scene::control_period. Throws InputError if the report's sizes are wrong.
  Command step(const RobotReport& report, double now);
  /// Begins the demo. Throws std::logic_error unless the phase is `ready`.
  void start();
  /// Returns home and to the demo's start, from any phase.
  void reset();

  [[nodiscard]] const Scene& scene() const { return env_->scene(); }
  /// The joints at the demo's start, and where the object and the fixtures belong.
  [[nodiscard]] const State& start_state() const { return start_; }
  /// The options of the camera that the student expects, for DepthCamera.
  [[nodiscard]] Options camera_options() const;

 private:
  [[nodiscard]] Hold check(const RobotReport& report, double now) const;
  void begin_ramp(std::span<const float> to);
  void follow_ramp(float seconds);
  Hold perform(const Readings& readings);

  ControllerSettings settings_;
  TrainedPolicy student_;
  std::unique_ptr<Env> env_;
  Limiter limiter_;
  State start_, state_;
  Random random_;

  Phase phase_ = Phase::homing;
  std::optional<double> latest_time_;
  std::vector<float> ramp_from_, ramp_to_;  // The first is empty until the ramp has begun.
  float ramp_seconds_ = 0;
  float ramp_elapsed_ = 0;
  int steps_ = 0;
  Matrix observation_, action_;
  std::vector<float> wanted_;
  std::vector<float> measured_;  ///< The positions of the driven joints.
};

}  // namespace deft
