#include <deft/sensor.hpp>

#include "support/scenes.hpp"
#include "support/support.hpp"

namespace deft::test {
namespace {

/// Two fingers on rails along x, each with a capsule lying against a face of the die.
Scene make_pinch() {
  Scene scene{.objects = {make_die(0)}};
  scene.robot.feels_gravity = false;
  scene.robot.hands.emplace_back();
  for (const float side : {-1.F, 1.F}) {
    const std::string name = side < 0 ? "left" : "right";
    const int link =
        scene.robot.add({name,
                         -1,
                         {{side * 0.039F, 0, 0}},
                         Inertia::solid_box(0.03F, Vec3::Constant(0.02F)),
                         {Shape::capsule({0, -0.015F, 0}, {0, 0.015F, 0}, 0.009F)}},
                        {.name = name, .type = JointType::prismatic, .axis = {-side, 0, 0}});
    scene.robot.drive(name, 200, 20);
    scene.robot.hands[0].fingers.push_back({name, link, link});
  }
  return scene;
}

}  // namespace

TEST_CASE("a pinch holds for 10 s, and the fingertips feel its squeeze and the weight") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene = make_pinch();
  const bool as_mesh = GENERATE(false, true);
  CAPTURE(as_mesh);
  if (as_mesh) {
    scene.objects[0] = as_solid(scene.objects[0]);
    // Hung between two balls, since rigid capsules may split their load between their ends in any
    // way.
    for (Link& finger : scene.robot.links) {
      finger.origin.position.z() = 0.01F;
      finger.shapes = {Shape::sphere(Vec3::Zero(), 0.009F)};
    }
  }
  Simulation sim(backend, scene);
  sim.targets = {0.01F, 0.01F};  // 2 N each; 1.06 N is the least that holds.
  sim.run(10);
  CHECK(sim.state.objects[0].pose.position.norm() < 1e-3);

  MountedSensor sensor(catalog(), "fingertip_force", {sim.scene});
  Random random;
  sensor.reset(sim.state, random);
  for (const int finger : {0, 1}) {
    CHECK(sensor[sensor.handle("normal")][finger] == near(2, 0.03));
    // Rigid bodies may lock in opposed forces along the fingers, so only the rest is determinate.
    const Vec3 force = sensor.vector(sensor.handle("force"), finger);
    const Vec3 position = sensor.vector(sensor.handle("position"), finger);
    CHECK(force.z() == near(-2.119 / 2, 0.03));
    CHECK(sensor[sensor.handle("shear")][finger] == near(force.tail<2>().norm(), 0.01));
    CHECK(position.x() == near(finger == 0 ? 0.009 : -0.009, 3e-4));
    CHECK(position.z() == near(0, 3e-4));
  }
}

TEST_CASE("fingers feel a mesh's own shape, and not its foot") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene = make_pinch();
  scene.gravity.setZero();
  Object& die = scene.objects[0] = as_solid(scene.objects[0]);
  die.fixed = true;
  // This foot fills the corner beside one face, and would stand about 4 mm off its middle.
  die.solid = std::make_shared<Solid>(die.solid->with_foot(Vec3(1, 0, 0.13F).normalized(), 0.008F));
  REQUIRE(die.solid->feet == 1);
  Simulation sim(backend, scene);
  sim.targets = {0.01F, 0.01F};
  sim.run(1);
  CHECK(sim.state.joint_positions[1] == near(0, 5e-4));
}

TEST_CASE("a pinch slips when its friction is scaled below what the weight needs") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Simulation sim(backend, make_pinch());
  sim.dynamics.robot_friction_scale = 0.5F;
  sim.dynamics.objects[0].friction = 0.4F;
  sim.start();
  sim.targets = {0.01F, 0.01F};
  sim.run(1);
  CHECK(sim.state.objects[0].pose.position.z() < -0.1);
}

TEST_CASE("a weight on a fingertip reads m g and m g l, held by a servo or by a stop") {
  const std::string backend = EVERY_BACKEND();
  const bool servo = GENERATE(true, false);
  CAPTURE(backend, servo);
  Scene scene = make_rod({.upper = servo ? unlimited : 0});
  scene.robot.links[0].shapes = {Shape::box({0.1F, 0.1F, 0.01F}, {{0.15F, 0, -0.005F}}, 0.005F)};
  scene.robot.hands = {{.fingers = {{"finger", 0, 0}}}};
  if (servo) scene.robot.drive("hinge", 500, 5);
  scene.objects = {make_die(0.03F)};
  scene.objects[0].pose.position.x() = 0.15F;
  Simulation sim(backend, scene);
  sim.run(1);
  MountedSensor sensor(catalog(), "fingertip_force", {sim.scene});
  Random random;
  sensor.reset(sim.state, random);
  CHECK(sensor.vector(sensor.handle("force")).z() == near(-2.119, 0.01));
  CHECK(sensor.vector(sensor.handle("torque")).y() == near(2.119 * 0.15, 0.003));
}

TEST_CASE("two links that may collide stop each other") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene = make_pinch();
  scene.objects.clear();
  scene.robot.self_collisions = {{0, 1}};
  Simulation sim(backend, scene);
  sim.targets = {0.05F, 0.05F};
  sim.run(2);
  CHECK(sim.state.joint_positions[0] + sim.state.joint_positions[1] == near(0.06, 3e-4));
  CHECK(sim.state.force_on(Part::of_link(0)).x() == near(-200 * 0.02, 0.05));
}

TEST_CASE("a reset gives the same motion after any history, with a compound object") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene = make_pinch();
  scene.objects[0].shapes.push_back(Shape::capsule({0, 0, 0.03F}, {0.02F, 0.04F, 0.05F}, 0.01F));
  scene.objects.push_back(make_table());
  scene.objects[1].pose.position.z() -= 0.04F;
  Simulation sim(backend, scene);
  const auto play = [&](int seed, int steps) {
    Random random(seed);
    sim.state.clear(sim.scene);
    sim.state.objects[0].angular_velocity = random.in_cube(5);
    sim.dynamics.objects[0] = {random.uniform(0.1F, 0.3F), random.in_cube(0.01F),
                               random.uniform(0.5F, 1)};
    sim.start();
    std::vector<float> trace;
    for (int step = 0; step < steps; ++step) {
      for (float& target : sim.targets) target = random.uniform(-0.01F, 0.03F);
      sim.step();
      std::ranges::copy(sim.state.objects[0].pose.position, std::back_inserter(trace));
      std::ranges::copy(sim.state.force_on(Part::of_link(0)), std::back_inserter(trace));
    }
    return trace;
  };
  const std::vector<float> fresh = play(1, 200);
  for (const int history : {2, 3}) {
    play(history, 30 * history);
    CHECK(play(1, 200) == fresh);
  }
}

TEST_CASE("every instruction set that this processor has holds the pinch") {
  const std::string instruction_set = GENERATE("sse2", "avx2", "avx512");
  const Options options(Json{{"instruction_set", instruction_set}});
  try {
    Simulation sim("simd", make_pinch(), options);
    sim.targets = {0.01F, 0.01F};
    sim.run(2);
    CHECK(sim.state.force_on(Part::of_object(0)).z() == near(2.119, 0.01));
  } catch (const InputError& error) {
    CHECK(instruction_set != "sse2");
    CHECK_THAT(error.what(), ContainsSubstring("known:") && ContainsSubstring("sse2"));
  }
}

}  // namespace deft::test
