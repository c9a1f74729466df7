#include "support/scenes.hpp"
#include "support/support.hpp"

namespace deft::test {

TEST_CASE("a falling body reaches g t and keeps its spin") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Simulation sim(backend, {.objects = {make_die(0)}});
  const Vec3 spin(6, 0, 8);
  sim.state.objects[0].angular_velocity = spin;
  sim.start();
  sim.run(1);
  const BodyState& die = sim.state.objects[0];
  const double tolerance = backend == "simd" ? 3e-6 : 1e-6;  // simd adds up 120 steps in float32.
  CHECK(die.velocity.z() == Approx(-gravity).epsilon(tolerance));
  CHECK(die.angular_velocity.norm() == Approx(10).epsilon(1e-6));
  CHECK(die.pose.position.z() == near(-gravity / 2, gravity * sim.scene.time_step()));
  CHECK(die.pose.orientation.angularDistance(rotation(spin)) < 1e-3);
}

TEST_CASE("a tumbling body keeps its angular momentum and its centre of mass") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Object brick = Object::box("brick", {0.05F, 0.08F, 0.14F}, 0.3F);
  brick.inertia = brick.inertia.moved({{0.01F, 0, 0.02F}, rotation(Vec3(0.3F, -0.2F, 0.5F))});
  Simulation sim(backend, {.objects = {brick}, .gravity = Vec3::Zero(), .substeps = 8});
  sim.dynamics.objects[0].mass = 0.5F;
  sim.dynamics.objects[0].center_offset = {0, 0.01F, 0};
  const Vec3 center = brick.inertia.center + sim.dynamics.objects[0].center_offset;
  BodyState& body = sim.state.objects[0];
  body.angular_velocity = {2, 4, 1};
  body.velocity = center.cross(body.angular_velocity);
  sim.start();
  const auto momentum = [&] {
    return Vec3(brick.inertia.moved(body.pose).tensor * body.angular_velocity);
  };
  const Vec3 before = momentum();
  sim.run(1);
  CHECK((momentum() - before).norm() < 0.01 * before.norm());
  CHECK((body.pose * center - center).norm() < 2e-3);
}

TEST_CASE("the resting die sits at 30 mm and weighs 2.119 N at any time step") {
  const std::string backend = EVERY_BACKEND();
  const int substeps = GENERATE(2, 4, 8);
  CAPTURE(backend, substeps);
  Simulation sim(backend, {.objects = {make_table(), make_die(0.04F)}, .substeps = substeps});
  sim.run(1);
  CHECK(sim.state.objects[1].pose.position.z() == near(0.03, 3e-4));
  CHECK(sim.state.force_on(Part::of_object(1)).z() == near(2.119, 0.005));

  sim.dynamics.objects[1].mass *= 1.5F;
  sim.start();
  sim.run(0.5);
  CHECK(sim.state.force_on(Part::of_object(1)).z() == near(1.5 * 2.119, 0.01));
}

TEST_CASE("a die slips at the arctangent of the mean friction, at any yaw") {
  const std::string backend = EVERY_BACKEND();
  const float yaw = GENERATE(0.F, pi / 4);
  const float heading = GENERATE(0.F, 0.6F);
  const float excess = GENERATE(radians(-1.5F), radians(1.5F), radians(10));
  CAPTURE(backend, yaw, heading, excess);
  Scene scene{.objects = {make_table(), make_die(0.03F)}};
  scene.objects[0].friction = 0.3F;
  scene.objects[1].friction = 0.7F;
  scene.objects[1].pose.orientation = rotation(Vec3::UnitZ(), yaw);
  const float slope = std::atan(0.5F) + excess;
  const Vec3 downhill(std::cos(heading), std::sin(heading), 0);
  scene.gravity = gravity * (std::sin(slope) * downhill - std::cos(slope) * Vec3::UnitZ());
  Simulation sim(backend, scene);
  sim.run(0.5);
  const Vec3 travel = sim.state.objects[1].pose.position - scene.objects[1].pose.position;
  if (excess < 0) {
    CHECK(travel.norm() < 1e-3);
  } else {
    const float expected = gravity * (std::sin(slope) - 0.5F * std::cos(slope)) * square(0.5F) / 2;
    CHECK(travel.dot(downhill) == Approx(expected).epsilon(0.1));
    CHECK(std::abs(travel.cross(downhill).z()) < 0.03 * expected);
  }
}

TEST_CASE("on a slope the contact forces sum to the weight, in either order of creation") {
  const std::string backend = EVERY_BACKEND();
  const int die = GENERATE(0, 1);
  CAPTURE(backend, die);
  Scene scene{.objects = {make_die(0.03F), make_table()},
              .gravity = rotation(Vec3(0.2F, 0.3F, 0)) * Vec3(0, 0, -gravity)};
  std::swap(scene.objects[0], scene.objects[die]);
  Simulation sim(backend, scene);
  sim.run(1);
  CHECK((sim.state.force_on(Part::of_object(die)) + die_mass * scene.gravity).norm() < 0.01);
  CHECK((sim.state.force_on(Part::of_object(1 - die)) - die_mass * scene.gravity).norm() < 0.01);
  for (const Contact& contact : sim.state.contacts) {
    CHECK(contact.normal.z() == near(contact.first.object == die ? 1 : -1, 1e-3));
    CHECK(contact.position.z() == near(0, 3e-4));
  }
}

TEST_CASE(
    "the contacts of a control step bear all of its change of momentum, whenever a blow falls") {
  const std::string backend = EVERY_BACKEND();
  const int substeps = GENERATE(4, 16);
  const float gap = GENERATE(0.001F, 0.004F, 0.007F);
  CAPTURE(backend, substeps, gap);
  Simulation sim(backend, {.objects = {make_table(), make_die(0.03F + gap)},
                           .gravity = Vec3::Zero(),
                           .control_period = 1.F / 30,
                           .substeps = substeps});
  const Vec3 before(0.1F, 0, -0.3F);
  sim.state.objects[1].velocity = before;
  sim.start();
  sim.step();
  const Vec3 impulse = die_mass * (sim.state.objects[1].velocity - before);
  CHECK(impulse.z() > 0.05F);
  CHECK((sim.state.force_on(Part::of_object(1)) / 30 - impulse).norm() < 0.01F * impulse.norm());
}

TEST_CASE("a gap of 1 mm is no touch") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Simulation sim(backend, {.objects = {make_table(), make_die(0.031F)}, .gravity = Vec3::Zero()});
  sim.step(5);
  CHECK(sim.state.contacts.empty());
}

TEST_CASE("every kind of shape rests at its own height") {
  const std::string backend = EVERY_BACKEND();
  const int kind = GENERATE(0, 1, 2, 3);
  CAPTURE(backend, kind);
  Object body = make_die(0.015F);
  body.shapes = {std::array{Shape::sphere(Vec3::Zero(), 0.01F),
                            Shape::capsule({-0.03F, -0.01F, 0}, {0.03F, 0.01F, 0}, 0.01F),
                            Shape::box({0.08F, 0.06F, 0.02F}, {}, 0.01F),
                            Shape::box({0.08F, 0.06F, 0.02F}, {}, 0.004F)}[kind]};
  REQUIRE(body.shapes[0].dimensions() == kind);
  Simulation sim(backend, {.objects = {make_table(), body}});
  sim.run(1.5);
  CHECK(sim.state.objects[1].pose.position.z() == near(0.01, 3e-4));
  CHECK(sim.state.objects[1].velocity.norm() < 5e-3);
}

TEST_CASE("two free objects stack, or the backend says that it cannot") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  Scene scene{.objects = {make_table(), make_die(0.03F), make_die(0.095F)}};
  scene.objects[2].pose.orientation = rotation(Vec3::UnitZ(), 0.5F);
  if (backend == "simd") {
    CHECK_THROWS_AS(Simulation(backend, scene), UnsupportedScene);
    return;
  }
  Simulation sim(backend, scene);
  sim.run(1);
  CHECK(sim.state.objects[2].pose.position.z() == near(0.09, 5e-4));
  CHECK(sim.state.force_on(Part::of_object(0)).z() == near(-2 * 2.119, 0.02));
}

}  // namespace deft::test
