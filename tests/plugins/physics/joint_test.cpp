#include <deft/kinematics.hpp>

#include "support/scenes.hpp"
#include "support/support.hpp"

namespace deft::test {
namespace {

/// Links on random revolute and prismatic joints, branching at random, with one coupling.
Scene random_tree(Random& random) {
  Scene scene{.substeps = 8};
  Robot& robot = scene.robot;
  for (int index = 0; index < 9; ++index) {
    const std::string name = std::to_string(index);
    const Vec3 size = Vec3::Constant(0.1F) + random.in_cube(0.05F);
    const Link link{name,
                    random.below(index + 1) - 1,
                    {random.in_cube(0.15F), random.orientation()},
                    Inertia::solid_box(random.uniform(0.1F, 1), size)
                        .moved({random.in_cube(0.05F), random.orientation()})};
    if (index % 4 == 3) {
      robot.add(link);
      continue;
    }
    robot.add(link, {.name = name,
                     .type = random.chance(0.3F) ? JointType::prismatic : JointType::revolute,
                     .axis = random.normal3(1).normalized(),
                     .armature = random.uniform(0, 0.01F),
                     .damping = random.uniform(0, 0.05F)});
  }
  robot.couplings = {{2 + random.below(2), random.chance(0.5F) ? 1 : 5, -0.7F, 0.1F}};
  robot.drive("0", 3, 0.2F);
  return scene;
}

}  // namespace

TEST_CASE("a pendulum has the period of its inertia and armature") {
  const std::string backend = EVERY_BACKEND();
  const float armature = GENERATE(0.F, 0.002F);
  CAPTURE(backend, armature);
  Simulation sim(backend, make_rod({.armature = armature}));
  sim.state.joint_positions[0] = pi / 2 + 0.05F;
  sim.start();
  std::vector<double> crossings;
  for (int step = 0; crossings.size() < 5 && step < 600; ++step) {
    const float before = sim.state.joint_positions[0] - pi / 2;
    sim.step();
    const float after = sim.state.joint_positions[0] - pi / 2;
    if (before > 0 && after <= 0)
      crossings.push_back((static_cast<float>(step) + before / (before - after)) / 60.0);
  }
  REQUIRE(crossings.size() == 5);
  CHECK((crossings[4] - crossings[0]) / 4 ==
        Approx(2 * pi * std::sqrt((rod_inertia + armature) / rod_weight_torque)).epsilon(2e-3));
}

TEST_CASE("a damped hinge slows as exp(-b t / I)") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene = make_rod({.damping = 0.002F});
  scene.robot.feels_gravity = false;
  Simulation sim(backend, scene);
  sim.state.joint_velocities[0] = 5;
  sim.start();
  sim.run(1);
  CHECK(sim.state.joint_velocities[0] == Approx(5 * std::exp(-0.002 / rod_inertia)).epsilon(0.015));
}

TEST_CASE("dry friction holds a joint below its figure, and takes that much off above it") {
  const std::string backend = EVERY_BACKEND();
  const float share = GENERATE(1.1F, 0.5F);
  CAPTURE(backend, share);
  Simulation sim(backend, make_rod({.friction = share * rod_weight_torque}));
  sim.run(0.05);
  CHECK(sim.state.joint_velocities[0] ==
        near(std::max(0.F, 1 - share) * rod_weight_torque / rod_inertia * 0.05, 0.02));
}

TEST_CASE("a loaded servo sags by torque over kp at any time step, on a link with no shape") {
  const std::string backend = EVERY_BACKEND();
  const int substeps = GENERATE(2, 4, 8);
  CAPTURE(backend, substeps);
  Scene scene = make_rod();
  scene.substeps = substeps;
  scene.robot.drive("hinge", 2, 0.1F);
  Simulation sim(backend, scene);
  sim.dynamics.kp_scales[0] = 1.5F;
  sim.start();
  sim.targets = {0.2F};
  sim.run(1.5);
  const float angle = sim.state.joint_positions[0];
  CHECK(angle - 0.2F == Approx(rod_weight_torque * std::cos(angle) / 3).epsilon(2e-3));
}

TEST_CASE("the effort limit bounds a servo's spring and damper together") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene = make_rod({.armature = 1});
  scene.robot.feels_gravity = false;
  scene.robot.drive("hinge", 100, 5, 2);
  Simulation sim(backend, scene);
  sim.targets = {10};
  sim.run(1);
  CHECK(sim.state.joint_velocities[0] == Approx(2 / (1 + rod_inertia)).epsilon(0.01));

  sim.state.joint_velocities[0] = 50;
  sim.start();
  sim.targets = {0};
  sim.run(0.1);
  CHECK(sim.state.joint_velocities[0] == near(50 - 0.2, 0.005));
}

TEST_CASE("a joint slammed into its stop overshoots little, and not for long") {
  const std::string backend = EVERY_BACKEND();
  const float direction = GENERATE(1.F, -1.F);
  CAPTURE(backend, direction);
  Scene scene = make_rod({.lower = -1, .upper = 1});
  scene.robot.feels_gravity = false;
  scene.robot.drive("hinge", 0.05F, 0);
  Simulation sim(backend, scene);
  sim.state.joint_positions[0] = 0.7F * direction;
  sim.state.joint_velocities[0] = 15 * direction;
  sim.start();
  sim.targets = {3 * direction};
  for (int step = 0; step < 8; ++step) {
    sim.step();
    CHECK(direction * sim.state.joint_positions[0] < (backend == "mujoco" ? 1.05 : 1.001));
  }
  CHECK(direction * sim.state.joint_positions[0] < 1.001);
  sim.run(1);
  CHECK(direction * sim.state.joint_positions[0] == near(1, 1e-3));

  sim.state.joint_positions[0] = 1.1F * direction;
  sim.start();
  sim.run(0.1);
  CHECK(direction * sim.state.joint_positions[0] < 1.005);
}

TEST_CASE("a sliding joint falls at g up to its top speed") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene;
  scene.robot.add({.name = "weight", .inertia = Inertia::solid_box(1, Vec3::Constant(0.1F))},
                  {.name = "rail", .type = JointType::prismatic, .max_speed = 2});
  Simulation sim(backend, scene);
  sim.run(0.1);
  CHECK(sim.state.links[0].velocity.z() == Approx(-0.1 * gravity).epsilon(1e-4));
  sim.run(0.5);
  CHECK(sim.state.joint_velocities[0] == Approx(-2).epsilon(1e-4));
  CHECK(sim.state.links[0].pose.position.z() == near(-2 * 0.6 + 2 / gravity, 0.01));
}

TEST_CASE("a follower keeps to its leader over 10,000 loaded steps, and loads it") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene = make_rod();
  scene.robot.drive("hinge", 4, 0.1F);
  scene.robot.attach(make_rod().robot, -1, {{0, 0.1F, 0}}, "other_");
  scene.robot.couplings = {{1, 0, 0.5F, 0.1F}};
  Simulation sim(backend, scene);
  const std::vector<float>& angles = sim.state.joint_positions;
  float worst = 0;
  for (int step = 0; step < 5000; ++step) {
    sim.targets = {std::sin(0.1F * static_cast<float>(step))};
    sim.step();
    worst = std::max(worst, std::abs(angles[1] - 0.5F * angles[0] - 0.1F));
  }
  CHECK(worst < 0.01);
  sim.targets = {0};
  sim.run(2);
  CHECK(
      4 * angles[0] ==
      Approx(rod_weight_torque * (std::cos(angles[0]) + 0.5 * std::cos(angles[1]))).epsilon(5e-3));
}

TEST_CASE("random trees of joints move alike on all backends") {
  const std::string backend = EVERY_BACKEND();
  const int seed = GENERATE(range(0, 12));
  CAPTURE(backend, seed);
  Random random(seed);
  const Scene scene = random_tree(random);
  Simulation sim(backend, scene);
  Simulation reference("bullet", scene);
  for (float& speed : sim.state.joint_velocities) speed = random.uniform(-2, 2);
  for (float& position : sim.state.joint_positions) position = random.uniform(-0.5F, 0.5F);
  reference.state = sim.state;
  for (Simulation* each : {&sim, &reference}) {
    each->start();
    each->run(0.2);
  }
  for (std::size_t link = 0; link < scene.robot.links.size(); ++link) {
    const BodyState& ours = sim.state.links[link];
    const BodyState& theirs = reference.state.links[link];
    CHECK((ours.pose.position - theirs.pose.position).norm() < 1e-4);
    CHECK(ours.pose.orientation.angularDistance(theirs.pose.orientation) < 1e-3);
    CHECK((ours.velocity - theirs.velocity).norm() < 2e-3);
    CHECK((ours.angular_velocity - theirs.angular_velocity).norm() < 1e-2);
  }
}

}  // namespace deft::test
