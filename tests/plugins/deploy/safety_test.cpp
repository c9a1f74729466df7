#include <deft/kinematics.hpp>
#include <deft/services/depth_camera.hpp>
#include <map>
#include <utility>

#include "ideal_robot.hpp"

namespace deft::test {
namespace {

constexpr double period = 1. / 30;

/// A robot, its user and its drivers, each of which may do anything at any step.
class Mischief {
 public:
  Mischief(Controller& controller, std::uint64_t seed)
      : controller_(controller), model_(controller.scene().robot), robot_(model_), random_(seed) {
    robot_.depth.resize(DepthCamera(controller.camera_options()).pixels());
  }

  /// What the controller is told next.
  IdealRobot tell(Phase phase) {
    use(phase);
    robot_.now += random_.chance(0.1F) ? random_.uniform(-0.01F, 0.08F) : period;
    if (random_.chance(0.01F)) robot_.now += random_.uniform(0, 60);
    if (random_.chance(0.002F)) blocked_ = random_.below(fr3_joints);
    if (random_.chance(0.003F)) jump();
    IdealRobot told = robot_;
    if (random_.chance(0.02F)) scale(told.depth, 1000);
    if (random_.chance(0.01F)) scale(told.positions, degrees(1));
    for (std::vector<float>* values : {&told.positions, &told.speeds, &told.forces, &told.depth}) {
      if (random_.chance(0.01F)) (*values)[random_.below(std::ssize(*values))] = wild();
    }
    if (random_.chance(0.01F)) told.now = wild();
    return told;
  }

  void drive(std::span<const float> targets) {
    for (int joint = 0; joint < std::ssize(targets); ++joint) {
      constexpr float share_each_step = 0.35F;  // A servo that trails by about kd / kp.
      const float moved =
          joint == blocked_ ? 0 : share_each_step * (targets[joint] - robot_.positions[joint]);
      robot_.positions[joint] += moved;
      robot_.speeds[joint] = moved * 30;
    }
  }

 private:
  void use(Phase phase) {
    const bool idle = phase == Phase::finished || phase == Phase::stopped;
    if (random_.chance(idle ? 0.1F : 0.001F)) {
      controller_.reset();
      blocked_ = -1;
      if (phase == Phase::stopped && random_.chance(0.7F))
        robot_.positions = controller_.start_state().joint_positions;
    } else if (phase == Phase::ready) {
      controller_.start();
    }
  }
  void jump() {
    const int joint = random_.below(random_.chance(0.5F) ? fr3_joints : std::ssize(model_.joints));
    robot_.positions[joint] = random_joint_positions(model_, random_)[joint];
  }
  static void scale(std::vector<float>& values, float factor) {
    for (float& value : values) value *= factor;
  }
  float wild() {
    const std::array values{NAN, INFINITY, -INFINITY, 3e38F, -1e9F, 0.F, 1e-40F, 900.F, 0.6F};
    return values[random_.below(values.size())];
  }

  Controller& controller_;
  const Robot& model_;
  IdealRobot robot_;
  Random random_;
  int blocked_ = -1;
};

/// Whether a working robot could report it.
bool is_possible(const Robot& model, const IdealRobot& told) {
  for (std::size_t index = 0; const Joint& joint : model.joints) {
    const float position = told.positions[index];
    if (!(position >= joint.lower && position <= joint.upper &&
          std::abs(told.speeds[index]) <= 2 * joint.max_speed))
      return false;
    ++index;
  }
  return std::isfinite(told.now);
}

/// Watches a controller's commands, knowing only what it was told.
class Promises {
 public:
  Promises(const Robot& model, SafetyLimits limits) : model_(model), limits_(std::move(limits)) {}

  /// Names those that were broken.
  std::string check(const IdealRobot& told, const Controller::Command& command) {
    const double elapsed = std::isfinite(told.now) ? told.now - std::exchange(now_, told.now) : 0;
    if (elapsed > 0.1) speeds_.fill(0);
    if (before_.empty()) before_ = copy_of(command.targets);
    broken_.clear();
    for (int joint = 0; joint < std::ssize(command.targets); ++joint) {
      const float target = command.targets[joint];
      const Actuator& servo = model_.actuators[joint];
      const float lowest = std::max(servo.lower, model_.joints[joint].lower + limits_.margin);
      const float highest = std::min(servo.upper, model_.joints[joint].upper - limits_.margin);
      keep(target >= lowest && target <= highest, "range");
      const bool at_end = target == lowest || target == highest;
      if (is_possible(model_, told) && command.hold != Hold::implausible) {
        keep(std::abs(target - told.positions[joint]) <= most_lead(joint), "step");
        keep(at_end || strain(told, joint, target) <= 1, "effort");
      }
      // Only the robot can force a target to jump: onto its joint, or to stay near enough to it.
      const bool forced = at_end || std::abs(target - told.positions[joint]) < 1e-6F ||
                          strain(told, joint, target) > 0.999F ||
                          strain(told, joint, before_[joint]) > 0.999F;
      check_motion(joint, command, forced, std::clamp(elapsed, 0., period));
    }
    before_ = copy_of(command.targets);
    return broken_;
  }

 private:
  void keep(bool kept, const std::string& promise) { broken_ += kept ? "" : promise + " "; }
  [[nodiscard]] float most_lead(int joint) const {
    return joint < fr3_joints ? limits_.arm_step : limits_.hand_step;
  }
  /// The share that a target takes of the step, or of the effort if that is more.
  [[nodiscard]] float strain(const IdealRobot& told, int joint, float target) const {
    const Actuator& servo = model_.actuators[joint];
    const float lead = target - told.positions[joint];
    const float share = std::abs(lead) / most_lead(joint);
    if (joint >= fr3_joints || std::abs(lead) < 1e-6F) return share;
    // Damping alone may brake harder, which no target could prevent.
    const float pull = std::copysign(1.F, lead) * (servo.kp * lead - servo.kd * told.speeds[joint]);
    return std::max(share, pull / servo.effort);
  }
  void check_motion(int joint, const Controller::Command& command, bool forced, double seconds) {
    const bool arm = joint < fr3_joints;
    const float target = command.targets[joint];
    const double change = target - before_[joint];
    const bool held = command.hold != Hold::none;
    const double top_speed = arm ? limits_.arm_speed : limits_.hand_speed;
    keep(forced || std::abs(change) <= (held ? 0 : top_speed * seconds + 1e-6), "speed");
    if (!arm) return;
    // Not a number stands for a speed that cannot be told, and passes.
    const double speed = held ? 0 : forced || seconds < 0.01 ? NAN : change / seconds;
    const double gain = speed - std::exchange(speeds_[joint], speed);
    keep(!(std::abs(speed) > fr3_top_speed(joint, target, speed > 0)), "maker's speed");
    keep(held || !(std::abs(gain) > limits_.arm_acceleration * seconds + 1e-4), "acceleration");
  }

  const Robot& model_;
  SafetyLimits limits_;
  std::vector<float> before_;
  std::array<double, fr3_joints> speeds_{};
  double now_ = 0;
  std::string broken_;
};

}  // namespace

TEST_CASE("the controller keeps its promises whatever the history of calls") {
  const int seed = GENERATE(1, 2, 3, 4);
  const SafetyLimits limits = seed % 2 == 1 ? SafetyLimits{.margin = 0.03F,
                                                           .arm_speed = 0.9F,
                                                           .hand_speed = 1,
                                                           .arm_step = 0.1F,
                                                           .hand_step = 0.4F,
                                                           .ramp_speed = 5,
                                                           .arm_acceleration = 4}
                                            : SafetyLimits{.ramp_speed = 2};
  Controller controller(catalog(), "pick_up:student",
                        {.demo = "cube_turn",
                         .settings = {"camera.width=40", "camera.height=30", "camera.focal=[24,24]",
                                      "camera.center=[20,15]"},
                         .safety = limits});
  Mischief world(controller, seed);
  Promises promises(controller.scene().robot, limits);
  std::map<Hold, int> holds;
  std::map<Phase, int> phases;
  Phase phase = Phase::homing;
  for (int step = 0; step < 8000; ++step) {
    const IdealRobot told = world.tell(phase);
    const Controller::Command command = controller.step(told.report(), told.now);
    const std::string broken = promises.check(told, command);
    CAPTURE(seed, step, broken);
    REQUIRE(broken.empty());
    world.drive(command.targets);
    phase = command.phase;
    ++holds[command.hold];
    ++phases[phase];
  }
  CHECK(phases[Phase::performing] > 500);
  CHECK(phases[Phase::finished] > 0);
  for (const Hold hold : {Hold::stale, Hold::not_finite, Hold::implausible, Hold::depth_units,
                          Hold::displaced, Hold::blocked})
    CHECK(holds[hold] > 0);
}

TEST_CASE("targets that race to a joint's ends keep to libfranka's speed and acceleration") {
  const Robot arm = *catalog().make<Robot>("fr3");
  const std::vector<float> soft(fr3_joints, 1);
  Limiter limiter(arm, {.margin = GENERATE(0.F, 0.02F),
                        .arm_speed = 100,
                        .arm_step = 9,
                        .arm_acceleration = 100,
                        .arm_stiffness = soft,
                        .arm_damping = soft});
  IdealRobot robot(arm);
  limiter.start_at(robot.positions);
  std::vector<double> speeds(fr3_joints);
  for (const float end : {9.F, -9.F}) {
    std::vector<float> wanted(fr3_joints, end);
    for (int step = 0; step < 120; ++step) {
      limiter.move(wanted, {robot.positions, robot.speeds}, 1.F / 30);
      for (int joint = 0; joint < fr3_joints; ++joint) {
        const float target = limiter.targets()[joint];
        const double speed = (target - std::exchange(robot.positions[joint], target)) / period;
        REQUIRE(std::abs(speed) <= fr3_top_speed(joint, target, speed > 0) + 1e-5);
        REQUIRE(std::abs(speed - std::exchange(speeds[joint], speed)) / period <= 10);
      }
    }
    limiter.clamp(wanted);
    for (int joint = 0; joint < fr3_joints; ++joint)
      CHECK(robot.positions[joint] == near(wanted[joint], 0.01));  // The last is at no speed.
  }
}

TEST_CASE("the real arm's gains decide how far a target may lead") {
  const Robot arm = *catalog().make<Robot>("fr3");
  const std::vector<float> stiffness{450, 450, 450, 450, 225, 225, 10};
  const Limiter limiter(arm, {.arm_stiffness = stiffness, .arm_damping = stiffness});
  CHECK(limiter.most_lead(0) == near(87. / 450, 1e-3));
  CHECK(limiter.most_lead(4) == near(12. / 225, 1e-3));
  CHECK(limiter.most_lead(6) == near(0.3, 1e-3));
  CHECK_THAT(refusal([&] { Limiter(arm, {.arm_stiffness = stiffness}); }),
             ContainsSubstring("each of the arm's 7"));
}

}  // namespace deft::test
