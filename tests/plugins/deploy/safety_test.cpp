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

}  // namespace

TEST_CASE("the controller keeps its promises whatever the history of calls") {
  const int seed = GENERATE(1, 2, 3);
  const SafetyLimits limits = seed == 1 ? SafetyLimits{.margin = 0.03F,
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
  const Robot& model = controller.scene().robot;
  Mischief world(controller, seed);
  std::map<Hold, int> holds;
  std::map<Phase, int> phases;
  std::vector<float> before;
  std::array<double, fr3_joints> speeds{};
  double latest = 0;
  Phase phase = Phase::homing;
  for (int step = 0; step < 8000; ++step) {
    const IdealRobot told = world.tell(phase);
    const Controller::Command command = controller.step(told.report(), told.now);
    const double elapsed = std::isfinite(told.now) ? told.now - std::exchange(latest, told.now) : 0;
    const double seconds = std::clamp(elapsed, 0., period);
    if (before.empty()) before = copy_of(command.targets);

    std::string broken;
    const auto promise = [&](bool kept, const char* what) { broken += kept ? "" : what; };
    for (int joint = 0; joint < std::ssize(command.targets); ++joint) {
      const bool arm = joint < fr3_joints;
      const Actuator& servo = model.actuators[joint];
      const float target = command.targets[joint];
      const float lowest = std::max(servo.lower, model.joints[joint].lower + limits.margin);
      const float highest = std::min(servo.upper, model.joints[joint].upper - limits.margin);
      promise(target >= lowest && target <= highest, "range ");

      const float position = told.positions[joint];
      const float lead = target - position;
      const float most_lead = arm ? limits.arm_step : limits.hand_step;
      if (is_possible(model, told) && command.hold != Hold::implausible) {
        promise(std::abs(lead) <= most_lead, "step ");
        const float effort = servo.kp * lead - servo.kd * told.speeds[joint];
        // Damping alone may brake harder than that, which no target could prevent.
        promise(!arm || std::copysign(1.F, lead) * effort <= servo.effort ||
                    std::abs(lead) < 1e-6F || target == lowest || target == highest,
                "effort ");
      }

      // Only the robot itself can force a target to move otherwise, and then towards the joint.
      const float change = target - before[joint];
      const bool forced =
          std::abs(lead) < 1e-6F || target == lowest || target == highest ||
          std::abs(lead) > 0.99F * most_lead ||
          (arm && std::abs(servo.kp * lead - servo.kd * told.speeds[joint]) > 0.99F * servo.effort);
      const double speed = seconds > 0 ? change / seconds : 0;
      if (command.hold != Hold::none) {
        promise(change == 0 || forced, "hold ");
      } else if (!forced) {
        promise(std::abs(speed) <= (arm ? limits.arm_speed : limits.hand_speed) + 1e-6 / seconds,
                "speed ");
      }
      if (!arm) continue;
      if (elapsed > 0.1) speeds[joint] = 0;
      if (command.hold == Hold::none && !forced && seconds > 0.01) {
        promise(std::abs(speed) <= fr3_top_speed(joint, target, speed > 0), "maker's speed ");
        promise(!(std::abs(speed - speeds[joint]) > limits.arm_acceleration * seconds + 1e-4),
                "acceleration ");
      }
      speeds[joint] = command.hold != Hold::none ? 0 : forced || seconds <= 0.01 ? NAN : speed;
    }
    CAPTURE(step, broken);
    REQUIRE(broken.empty());
    before = copy_of(command.targets);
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
