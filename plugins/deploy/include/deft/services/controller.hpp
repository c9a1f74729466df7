// Runs a student on a robot, with no simulator. docs/deployment.md walks through it.
#pragma once

#include <cstdint>
#include <deft/services/safety.hpp>
#include <deft/student.hpp>
#include <deft/trained_policy.hpp>
#include <memory>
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
  /// In place of `readings.depth`. Either may be a whole number of times the student's image in
  /// width and height, such as 640 x 480.
  std::span<const std::uint16_t> depth_millimetres{};
};

class Controller {
 public:
  enum class Phase : unsigned char {
    homing,       ///< From wherever the robot is to its rest pose.
    approaching,  ///< From there to the demo's start.
    ready,        ///< Waiting for `start`.
    performing,
    finished,  ///< Keeping the last targets.
    stopped,   ///< Holding still where the robot is, until `reset`.
  };
  /// Why the targets stand still. The last three stop the controller.
  enum class Hold : unsigned char {
    none,
    stale,
    not_finite,
    implausible,
    blind,
    depth_units,
    displaced,
    blocked,
    unsafe_ramp,
  };

  struct Command {
    /// One for each actuator, valid until the next step. Empty until a report has been accepted.
    std::span<const float> targets;
    Phase phase = Phase::homing;
    Hold hold = Hold::none;
    bool limited = false;      ///< Whether the safety limits changed what the student asked for.
    std::string_view cause{};  ///< The hold in words, valid until the next step.
  };

  /// `policy` is a student, as `read_policy` takes it. `catalog` must outlive the controller.
  Controller(const Catalog& catalog, const std::string& policy,
             const ControllerSettings& settings = {});
  Controller(Controller&&) noexcept;
  ~Controller();

  /// Call it once each Scene::control_period. Throws InputError if the report's sizes are wrong.
  Command step(const RobotReport& report, double now);
  /// Begins the demo. Throws std::logic_error unless the phase is `ready`.
  void start();
  /// Returns home and to the demo's start, from any phase.
  void reset();

  [[nodiscard]] const Scene& scene() const { return runner_.scene(); }
  /// The joints at the demo's start, and where the object and the fixtures belong.
  [[nodiscard]] const State& start_state() const { return start_; }
  /// The options of the camera that the student expects, for DepthCamera.
  [[nodiscard]] Options camera_options() const;

 private:
  struct Parts;

  Hold hold_for(Hold hold, std::string cause);
  Hold stop_for(Hold hold, std::string cause);
  Hold check_joints(const RobotReport& report);
  Hold check_senses(const RobotReport& report, double now);
  /// Returns whether the robot was moved away from its targets, which are then where it is.
  bool take_joints(const RobotReport& report);
  Hold advance(const RobotReport& report, double elapsed);
  Hold follow_ramp(float seconds);
  Hold perform(const RobotReport& report, double elapsed, float seconds);
  Hold decide(const RobotReport& report);
  [[nodiscard]] Limiter::Measured measured() const { return {positions_, speeds_}; }

  ControllerSettings settings_;
  TrainedPolicy student_;
  EnvRunner runner_;
  Limiter limiter_;
  std::unique_ptr<Parts> parts_;
  State start_, state_;

  Phase phase_ = Phase::homing;
  Hold stop_ = Hold::none;  // Why the phase is `stopped`.
  std::string cause_;
  bool limited_ = false;
  bool just_reset_ = true;  // No joints have been accepted since.
  std::optional<double> latest_time_;
  double joints_time_ = 0;  // Of those last accepted.
  double frame_due_ = 0;    // s since the demo's next frame was.
  int steps_ = 0;
  Matrix observation_, action_;
  std::vector<float> asked_, wanted_;      // By the student, and of the limiter.
  std::vector<float> positions_, speeds_;  // Of the driven joints.
};

}  // namespace deft
