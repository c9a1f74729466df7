#include <deft/kinematics.hpp>
#include <deft/services/reference.hpp>
#include <deft/services/stand_in.hpp>

#include "ideal_robot.hpp"

namespace deft::test {
namespace {

/// Drives the stand-in to the demo's start, and begins it.
void prepare(Controller& controller, StandIn& robot) {
  // The ramp does not look, so one image serves all of it.
  RobotReport report = robot.report();
  for (Controller::Command command; command.phase != Phase::ready; robot.drive(command.targets)) {
    report.joints_time = report.forces_time = report.depth_time = robot.time();
    command = controller.step(report, robot.time());
    if (command.hold != Hold::none) FAIL(command.cause);
  }
  robot.lay_table();
  controller.start();
}

}  // namespace

// The controller is never told where the object is, so this also shows that the student does not
// use that.
TEST_CASE("the controller's targets equal the simulator's for the same inputs") {
  const std::vector<std::string> settings{R"(demos=["cup_pour"])", "camera.noise=0",
                                          "camera.shift=0", "camera.turn=0"};
  const std::uint64_t seed = GENERATE(1, 2, 3);
  const TrainedPolicy student(catalog(), read_policy(catalog(), "pick_up:student"), settings);
  const Task& task = student.task();
  const SafetyLimits loose{.margin = 0,
                           .hand_speed = 100,
                           .arm_step = 9,
                           .hand_step = 9,
                           .arm_stiffness = std::vector(fr3_joints, 1.F),
                           .arm_damping = std::vector(fr3_joints, 1.F)};
  Controller controller(catalog(), "pick_up:student",
                        {.seed = seed, .settings = settings, .safety = loose});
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
  std::vector<std::vector<float>> commanded;
  const std::vector<float> first = robot.positions;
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

  // The simulator holds its targets back by an unknown 0 to 3 steps, and leaves the maker's limits
  // to the physics.
  const std::vector<float> still(first.size());
  float least = unlimited;
  for (std::size_t delay = 0; delay <= 3; ++delay) {
    Limiter limiter(env->scene().robot, loose);
    limiter.start_at(first);
    float worst = 0;
    for (std::size_t step = 0; step + delay < simulated.size(); ++step) {
      std::vector<float> wanted = simulated[step + delay];
      for (int joint = 0; joint < fr3_joints; ++joint)
        wanted[joint] =
            std::lerp(first[joint], wanted[joint], ramp(static_cast<float>(step), -1, 14));
      limiter.move(wanted, {commanded[step], still}, env->scene().control_period);
      for (std::size_t joint = 0; joint < first.size(); ++joint)
        worst = std::max(worst, std::abs(commanded[step][joint] - limiter.targets()[joint]));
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
    CHECK(!command.cause.empty());
    CHECK(copy_of(command.targets) == robot.positions);
  };
  holds(Hold::stale, [](IdealRobot&, RobotReport& report) { report.joints_time -= 0.2; });
  holds(Hold::stale, [](IdealRobot&, RobotReport& report) { report.depth_time -= 0.2; });
  holds(Hold::stale, [](IdealRobot&, RobotReport& report) { report.forces_time = NAN; });
  holds(Hold::stale, [](IdealRobot&, RobotReport& report) { report.forces_time -= 1.1; });
  holds(Hold::not_finite, [](IdealRobot& bad, RobotReport&) { bad.positions[9] = NAN; });
  holds(Hold::not_finite, [](IdealRobot& bad, RobotReport&) { bad.forces[0] = INFINITY; });
  holds(Hold::implausible, [](IdealRobot& bad, RobotReport&) { bad.positions[0] = 90; });
  holds(Hold::blind, [](IdealRobot& bad, RobotReport&) { std::ranges::fill(bad.depth, NAN); });
  for (const float depth : {700.F, 70.F, 0.0007F}) {
    holds(Hold::depth_units,
          [=](IdealRobot& bad, RobotReport&) { std::ranges::fill(bad.depth, depth); });
  }
  const std::vector<float> resumed = copy_of(robot.obey(controller).targets);
  // The arm starts again from rest.
  for (std::size_t joint = 0; joint < resumed.size(); ++joint)
    CHECK(resumed[joint] == near(expected[joint], joint < fr3_joints ? 0.02 : 1e-4));

  robot.depth.pop_back();
  CHECK_THAT(refusal([&] { robot.obey(controller); }),
             ContainsSubstring("76800 pixels of depth, not 76799"));
  CHECK_THAT(refusal([] { Controller(catalog(), "pick_up"); }),
             ContainsSubstring("needs the object's pose"));
}

TEST_CASE("an arm that was moved by hand is held where it is, until a reset") {
  Controller controller(catalog(), "in_hand_translation:student");
  IdealRobot robot(controller.scene().robot);
  robot.get_ready(controller);
  const float moved = robot.positions[2] += GENERATE(1.2F, -0.2F);
  robot.now += 60;
  if (GENERATE(true, false)) {
    for (int step = 0; step < 20; ++step) {
      REQUIRE(robot.obey(controller).hold == Hold::displaced);
      REQUIRE(robot.positions[2] == moved);
    }
    CHECK_THROWS_AS(controller.start(), std::logic_error);
  }
  controller.reset();
  CHECK(robot.obey(controller).hold == Hold::none);
  CHECK(robot.positions[2] == near(moved, 1e-3));
  robot.get_ready(controller);
}

TEST_CASE("a blocked arm stops the controller, which never asks for more than its effort") {
  Controller controller(catalog(), "pick_up:student", {.demo = "cube_carry"});
  const Robot& model = controller.scene().robot;
  IdealRobot robot(model);
  if (GENERATE(true, false)) robot.prepare(controller);
  const std::vector<float> stuck = robot.positions;
  Controller::Command command;
  for (int step = 0; step < 100 && command.hold == Hold::none; ++step) {
    command = robot.obey(controller);
    for (int joint = 0; joint < fr3_joints; ++joint) {
      const Actuator& servo = model.actuators[joint];
      REQUIRE(servo.kp * std::abs(command.targets[joint] - stuck[joint]) <= servo.effort);
      robot.positions[joint] = stuck[joint];
    }
  }
  CHECK(command.hold == Hold::blocked);
  CHECK(command.phase == Phase::stopped);
  CHECK_THAT(std::string(command.cause), ContainsSubstring("fr3_joint"));
  CHECK(std::ranges::equal(command.targets.first(fr3_joints), std::span(stuck).first(fr3_joints)));
}

TEST_CASE("a ramp that would go through the table is refused") {
  Controller controller(catalog(), "pick_up:student", {.demo = "cube_lift"});
  const Robot& model = controller.scene().robot;
  IdealRobot robot(model);
  const auto lowest = [&] {
    return std::ranges::min(link_poses(model, robot.positions), {},
                            [](const Pose& pose) { return pose.position.z(); })
               .position.z() -
           Workcell::standard_table_height;
  };
  Random random;
  int refused = 0;
  int arrived = 0;
  for (int trial = 0; trial < 60; ++trial) {
    do {
      std::copy_n(random_joint_positions(model, random).begin(), fr3_joints,
                  robot.positions.begin());
      robot.positions[1] = random.uniform(0.8F, 1.7F);  // Leaning down to the table.
    } while (lowest() < -1e-6F);
    controller.reset();
    Controller::Command command;
    float deepest = 0;
    while (command.phase == Phase::homing) {
      command = robot.obey(controller);
      deepest = std::min(deepest, lowest());
    }
    REQUIRE(deepest > -1e-6F);
    refused += command.hold == Hold::unsafe_ramp ? 1 : 0;
    arrived += command.phase == Phase::approaching ? 1 : 0;
  }
  CHECK(refused > 0);
  CHECK(arrived > 30);
  CHECK(refused + arrived == 60);
}

TEST_CASE(
    "an ordinary run is mostly not limited, keeps to the FR3's acceleration, and can be repeated") {
  const auto [task, demo] =
      GENERATE(table<std::string, std::string>({{"pick_up", "cube_carry"},
                                                {"tool_use", "hammer_strike"},
                                                {"peg_insertion", "peg_square"},
                                                {"in_hand_rotation", "brush_roll"}}));
  Controller controller(catalog(), task + ":student", {.demo = demo});
  StandIn robot(catalog(), controller, "simd");
  prepare(controller, robot);
  std::vector<std::vector<float>> targets;
  std::size_t limited = 0;
  for (Controller::Command command; command.phase != Phase::finished;) {
    RobotReport report = robot.report();
    report.forces_time -= 0.13 * static_cast<double>(targets.size() % 3);  // As the Sharpa's comes.
    command = controller.step(report, robot.time());
    REQUIRE(command.hold == Hold::none);
    limited += command.limited ? 1 : 0;
    targets.push_back(copy_of(command.targets));
    robot.drive(command.targets);
  }
  CHECK(limited < targets.size() / 3);
  float most = 0;
  for (std::size_t step = 2; step < targets.size(); ++step) {
    for (int joint = 0; joint < fr3_joints; ++joint) {
      most = std::max(most, std::abs(targets[step][joint] - 2 * targets[step - 1][joint] +
                                     targets[step - 2][joint]));
    }
  }
  CHECK(most * square(30) <= 10);
  controller.reset();
  prepare(controller, robot);
}

TEST_CASE("an arm that cannot keep up with its demo slows down on its path, clear of the table") {
  // At this placement the arm is nearly straight, and its joints must move fast.
  Controller controller(catalog(), "pick_up:student", {.demo = "cup_pour", .seed = 4});
  StandIn robot(catalog(), controller, "simd");
  prepare(controller, robot);
  float hardest = 0;
  for (int step = 0; step < 70; ++step) {
    const Controller::Command command = controller.step(robot.report(), robot.time());
    REQUIRE(command.hold == Hold::none);
    robot.drive(command.targets);
    hardest = std::max(hardest, robot.state().force_on(Part::of_object(workcell::table)).norm());
  }
  CHECK(hardest < 40);  // N; limiting each joint by itself gives over 200.
}

TEST_CASE("a limit that binds is reported, and the demo waits for a slow arm") {
  Controller controller(catalog(), "pick_up:student",
                        {.demo = "cube_lift", .safety = {.arm_speed = 0.2F, .ramp_speed = 0.2F}});
  IdealRobot robot(controller.scene().robot);
  robot.prepare(controller);
  int steps = 0;
  int limited = 0;
  for (Controller::Command command; command.phase != Phase::finished; ++steps) {
    command = robot.obey(controller);
    REQUIRE(command.hold == Hold::none);
    limited += command.limited ? 1 : 0;
  }
  CHECK(limited > 30);
  CHECK(steps > 120);  // It takes 107 at its own pace.
}

TEST_CASE("a RealSense's 640 x 480 millimetres give the targets that the small image does") {
  const ControllerSettings settings{.demo = "cube_lift"};
  Controller plain(catalog(), "pick_up:student", settings);
  Controller raw(catalog(), "pick_up:student", settings);
  StandIn first(catalog(), plain, "simd");
  StandIn second(catalog(), raw, "simd");
  prepare(plain, first);
  prepare(raw, second);
  std::vector<float> metres(320L * 240);
  std::vector<std::uint16_t> millimetres(4 * metres.size());
  for (int step = 0; step < 5; ++step) {
    RobotReport report = first.report();
    for (std::size_t pixel = 0; pixel < metres.size(); ++pixel) {
      const auto whole =
          static_cast<std::uint16_t>(std::lround(1000 * report.readings.depth[pixel]));
      metres[pixel] = static_cast<float>(whole) / 1000;
      // One pixel of each four has no return, and one sees past an edge.
      std::uint16_t* corner = &millimetres[pixel / 320 * 1280 + pixel % 320 * 2];
      corner[1] = corner[640] = whole;
      corner[641] = whole == 0 ? 0 : 2500;
    }
    report.readings.depth = metres;
    const std::vector<float> expected = copy_of(plain.step(report, first.time()).targets);
    report.readings.depth = {};
    report.depth_millimetres = millimetres;
    const Controller::Command command = raw.step(report, first.time());
    REQUIRE(command.hold == Hold::none);
    CHECK(copy_of(command.targets) == expected);
    first.drive(expected);
  }
}

TEST_CASE("an object that starts in the hand has the same place there at every placement") {
  std::vector<Vec3> places;
  for (const std::uint64_t seed : {1, 2, 3}) {
    const Controller controller(catalog(), "in_hand_translation:student", {.seed = seed});
    const Robot& model = controller.scene().robot;
    const State& start = controller.start_state();
    const Pose palm = link_poses(model, start.joint_positions)[model.hands[0].palm];
    places.push_back(palm.to_local(start.objects[workcell::object].pose.position));
    CHECK((places.back() - places.front()).norm() < 5e-4F);
  }
}

TEST_CASE("the example closes the loop on Bullet and lifts the cube") {
  const Process::Result result = Process({DEFT_ROBOT_LOOP, "pick_up:student", "cube_lift"}).wait();
  CHECK(result.status == 0);
  CHECK_THAT(result.out, ContainsSubstring("rose 0.17") || ContainsSubstring("rose 0.18"));
}

TEST_CASE("bench times a student's controller and sensor") {
  const Json result =
      run_deft({"bench", "in_hand_translation:student", "--seconds", "2", "--json"}).json();
  const auto median = [&](const char* part) {
    return result.at(part).at("median_us").get<double>();
  };
  for (const char* part : {"controller_step", "own_sensor", "cloud_of_1055", "whole_image"}) {
    CHECK(median(part) > 0);
    CHECK(result.at(part).at("p99_us").get<double>() > median(part));
  }
  CHECK(result.at("steps").get<int>() > 30);
}

}  // namespace deft::test
