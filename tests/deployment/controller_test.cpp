#include <deft/kinematics.hpp>
#include <deft/services/stand_in.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

using Phase = Controller::Phase;
using Hold = Controller::Hold;

/// A robot whose joints are wherever they were last told to be, facing a wall.
struct IdealRobot {
  explicit IdealRobot(const Robot& robot) : speeds(robot.joints.size()) {
    for (const Joint& joint : robot.joints) positions.push_back(joint.rest);
  }
  [[nodiscard]] RobotReport report() const {
    return {positions, speeds, {depth, forces}, now, now, now};
  }
  Controller::Command obey(Controller& controller) {
    now += controller.scene().control_period;
    const Controller::Command command = controller.step(report(), now);
    positions.assign(command.targets.begin(), command.targets.end());
    return command;
  }
  void prepare(Controller& controller) {
    while (obey(controller).phase != Phase::ready) continue;
    controller.start();
  }

  std::vector<float> positions, speeds;
  std::vector<float> forces = std::vector<float>(5);
  std::vector<float> depth = std::vector<float>(320L * 240, 3);
  double now = 100;
};

std::vector<float> copy_of(std::span<const float> values) { return {values.begin(), values.end()}; }

}  // namespace

// The controller is never told where the object is, so this also shows that the student does not
// use that.
TEST_CASE("the controller's targets equal the simulator's for the same inputs") {
  const std::vector<std::string> settings{R"(demos=["cup_pour"])", "camera.noise=0",
                                          "camera.shift=0", "camera.turn=0"};
  const std::uint64_t seed = GENERATE(1, 2, 3);
  const TrainedPolicy student(catalog(), read_policy(catalog(), "pick_up:student"), settings);
  const Task& task = student.task();
  Controller controller(
      catalog(), "pick_up:student",
      {.seed = seed,
       .settings = settings,
       .safety = {
           .margin = 0, .arm_speed = 100, .hand_speed = 100, .arm_step = 9, .hand_step = 9}});
  IdealRobot robot(controller.scene().robot);
  robot.prepare(controller);

  const auto env = task.prototype().clone();
  Simulation simulation("bullet", env->scene());
  Random random(seed);
  start_episode(*env, simulation.state, simulation.dynamics, random);
  simulation.start();
  Options image = controller.camera_options();
  image.set("output=image");
  MountedSensor camera(catalog(), "depth_point_cloud", {env->scene(), image});
  camera.reset(simulation.state, random);

  Matrix seen(1, task.actor().size());
  Matrix action(1, task.action_size());
  std::vector<std::vector<float>> simulated;
  std::vector<std::vector<float>> commanded{robot.positions};
  do {
    Recorder recorder({seen.data(), static_cast<std::size_t>(seen.size())});
    env->observe(simulation.state, recorder);
    student.policy().act(seen, action);
    env->act({action.data(), static_cast<std::size_t>(action.size())}, simulation.state,
             simulation.targets);
    simulated.push_back(simulation.targets);

    camera.update(simulation.state, random);
    for (int finger = 0; finger < 5; ++finger)
      robot.forces[finger] = square(seen(0, task.actor().offset("touch") + finger));
    robot.depth = copy_of(camera[camera.handle("depth")]);
    robot.positions = simulation.state.joint_positions;
    robot.speeds = simulation.state.joint_velocities;
    const Controller::Command command = robot.obey(controller);
    REQUIRE(command.hold == Hold::none);
    commanded.push_back(copy_of(command.targets));
    simulation.step();
  } while (env->advance(simulation.state, random) == Outcome::running);
  CHECK(env->score() == 1);
  CHECK(robot.obey(controller).phase == Phase::finished);

  // A joint's own range and top speed still limit its target, which the simulator leaves to the
  // physics.
  const auto reachable = [&](float wanted, float last, const Joint& joint) {
    const float stride = joint.max_speed * env->scene().control_period;
    return std::clamp(std::clamp(wanted, joint.lower, joint.upper), last - stride, last + stride);
  };
  // The simulator holds its targets back by an unknown 0 to 3 steps.
  float least = unlimited;
  for (std::size_t delay = 0; delay <= 3; ++delay) {
    float worst = 0;
    for (std::size_t step = 0; step + delay < simulated.size(); ++step) {
      for (std::size_t joint = 0; joint < commanded[step].size(); ++joint) {
        const float expected = reachable(simulated[step + delay][joint], commanded[step][joint],
                                         env->scene().robot.joints[joint]);
        worst = std::max(worst, std::abs(commanded[step + 1][joint] - expected));
      }
    }
    least = std::min(least, worst);
  }
  CHECK(least < 1e-4F);
}

TEST_CASE("the reset ramp goes home, then to the demo's start, no faster than it may") {
  Controller controller(catalog(), "in_hand_translation:student");
  const Robot& model = controller.scene().robot;
  IdealRobot robot(model);
  robot.positions[0] += 1;
  CHECK_THROWS_AS(controller.start(), std::logic_error);
  for (const Phase phase : {Phase::homing, Phase::approaching}) {
    for (bool going = true; going;) {
      const std::vector<float> before = robot.positions;
      going = robot.obey(controller).phase == phase;
      for (int joint = 0; joint < 7; ++joint)
        REQUIRE(std::abs(robot.positions[joint] - before[joint]) < 0.5 / 30 + 1e-5);
    }
    for (int joint = 0; joint < 7; ++joint) {
      CHECK(robot.positions[joint] == (phase == Phase::homing
                                           ? model.joints[joint].rest
                                           : controller.start_state().joint_positions[joint]));
    }
  }
}

TEST_CASE("the controller holds still on bad input, and then goes on where it was") {
  Controller controller(catalog(), "in_hand_translation:student");
  IdealRobot robot(controller.scene().robot);
  std::vector<float> expected;
  robot.prepare(controller);
  for (int step = 0; step < 11; ++step) expected = copy_of(robot.obey(controller).targets);
  controller.reset();
  robot.prepare(controller);
  for (int step = 0; step < 10; ++step) robot.obey(controller);

  const auto holds = [&](Hold why, const auto& spoil) {
    robot.now += 1. / 30;
    IdealRobot bad = robot;
    RobotReport report = bad.report();
    spoil(bad, report);
    const Controller::Command command = controller.step(report, bad.now);
    CHECK(command.hold == why);
    CHECK(copy_of(command.targets) == robot.positions);
  };
  holds(Hold::stale, [](IdealRobot&, RobotReport& report) { report.joints_time -= 0.2; });
  holds(Hold::stale, [](IdealRobot&, RobotReport& report) { report.depth_time -= 0.2; });
  holds(Hold::stale, [](IdealRobot&, RobotReport& report) { report.forces_time = NAN; });
  holds(Hold::not_finite, [](IdealRobot& bad, RobotReport&) { bad.positions[9] = NAN; });
  holds(Hold::not_finite, [](IdealRobot& bad, RobotReport&) { bad.forces[0] = INFINITY; });
  holds(Hold::implausible, [](IdealRobot& bad, RobotReport&) { bad.positions[0] = 90; });
  holds(Hold::blind, [](IdealRobot& bad, RobotReport&) { std::ranges::fill(bad.depth, NAN); });
  const std::vector<float> resumed = copy_of(robot.obey(controller).targets);
  for (std::size_t joint = 0; joint < resumed.size(); ++joint)
    CHECK(resumed[joint] == near(expected[joint], 1e-4));

  robot.depth.pop_back();
  CHECK_THAT(refusal([&] { robot.obey(controller); }),
             ContainsSubstring("76800 pixels of depth, not 76799"));
  CHECK_THAT(refusal([] { Controller(catalog(), "pick_up"); }),
             ContainsSubstring("needs the object's pose"));
}

TEST_CASE("no input makes the controller exceed a limit") {
  const SafetyLimits limits{.margin = 0.03F,
                            .arm_speed = 0.6F,
                            .hand_speed = 1,
                            .arm_step = 0.05F,
                            .hand_step = 0.1F,
                            .ramp_speed = 5};
  Controller controller(catalog(), "pick_up:student", {.demo = "cube_turn", .safety = limits});
  const Robot& model = controller.scene().robot;
  IdealRobot robot(model);
  robot.obey(controller);
  Random random(GENERATE(1, 2));
  const auto wild = [&] {
    const std::array values{NAN, INFINITY, -INFINITY, 3e38F, -1e9F, 0.F, 1e-40F, 900.F, 0.6F};
    return values[random.below(values.size())];
  };
  double latest = robot.now;
  int performed = 0;
  int limited = 0;
  for (int step = 0; step < 3000; ++step) {
    const std::vector<float> before = robot.positions;
    IdealRobot told = robot;
    if (random.chance(0.2F)) told.positions = random_joint_positions(model, random);
    for (std::vector<float>* values : {&told.positions, &told.speeds, &told.forces, &told.depth}) {
      for (int count = random.chance(0.1F) ? 1 + std::ssize(*values) / 30 : 0; count > 0; --count)
        (*values)[random.below(std::ssize(*values))] = wild();
    }
    robot.now += random.uniform(-0.01F, 0.08F);
    told.now = random.chance(0.02F) ? wild() : robot.now;
    const Controller::Command command = controller.step(told.report(), told.now);
    const double seconds = std::isfinite(told.now) ? std::clamp(told.now - latest, 0., 1. / 30) : 0;
    if (std::isfinite(told.now)) latest = told.now;

    bool within = true;
    for (int joint = 0; const float target : command.targets) {
      const bool arm = joint < 7;
      const float lead = std::max(std::abs(before[joint] - told.positions[joint]),
                                  arm ? limits.arm_step : limits.hand_step);
      within = within && target >= model.joints[joint].lower + limits.margin &&
               target <= model.joints[joint].upper - limits.margin &&
               target >= model.actuators[joint].lower && target <= model.actuators[joint].upper &&
               std::abs(target - before[joint]) <=
                   (arm ? limits.arm_speed : limits.hand_speed) * seconds + 1e-6 &&
               (target == before[joint] || std::abs(target - told.positions[joint]) <= lead + 1e-6);
      ++joint;
    }
    REQUIRE(within);
    robot.positions = copy_of(command.targets);
    performed += command.phase == Phase::performing ? 1 : 0;
    limited += command.limited ? 1 : 0;
    if (command.phase == Phase::ready) controller.start();
    if (command.phase == Phase::finished) controller.reset();
  }
  CHECK(performed > 200);
  CHECK(limited > 50);
}

TEST_CASE("the example closes the loop on Bullet and lifts the cube") {
  const Process::Result result = Process({DEFT_ROBOT_LOOP, "pick_up:student", "cube_lift"}).wait();
  CHECK(result.status == 0);
  CHECK_THAT(result.out, ContainsSubstring("rose 0.17") || ContainsSubstring("rose 0.18"));
}

TEST_CASE("bench times a student's controller and sensor") {
  const Json result =
      run_deft({"bench", "in_hand_translation:student", "--seconds", "0.01", "--json"}).json();
  for (const char* part : {"controller_step", "own_sensor", "cloud_of_1055", "whole_image"})
    CHECK(result[part]["p99_us"] >= result[part]["median_us"]);
  CHECK(result["steps"] > 30);
}

}  // namespace deft::test
