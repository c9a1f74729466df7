#include <deft/sensor.hpp>

#include "support/scenes.hpp"
#include "support/support.hpp"

namespace deft::test {

TEST_CASE("fingertip_force sums contacts in the frame named, from the object named") {
  Scene scene = make_rod();
  scene.robot.hands = {{.fingers = {{"finger", 0, 0}}}};
  scene.objects = {make_die(0), make_table()};
  State state(scene);
  state.links[0].pose = {{1, 0, 0}, rotation(Vec3::UnitZ(), pi / 2)};
  const Part pad = Part::of_link(0);
  state.contacts = {{pad, Part::of_object(0), {1, 0.1F, 0}, Vec3::UnitZ(), {3, 0, 1}},
                    {Part::of_object(0), pad, {1, 0.5F, 0}, -Vec3::UnitZ(), {0, 0, -3}},
                    {pad, Part::of_object(1), {1, 0, 0}, Vec3::UnitX(), {7, 0, 0}}};
  Random random;
  const auto measure = [&](const Json& options) {
    MountedSensor sensor(catalog(), "fingertip_force", {scene, Options(options)});
    sensor.reset(state, random);
    return sensor;
  };

  const MountedSensor local = measure({{"object", "die"}});
  CHECK(local.vector(local.handle("force")).isApprox(Vec3(0, -3, 4)));
  CHECK(local.vector(local.handle("position")).isApprox(Vec3(0.4F, 0, 0)));
  CHECK(local[local.handle("magnitude")][0] == Approx(5));
  CHECK(local[local.handle("normal")][0] == Approx(4));
  CHECK(local[local.handle("shear")][0] == Approx(3));

  const MountedSensor world = measure({{"frame", "world"}});
  CHECK(world.vector(world.handle("force")).isApprox(Vec3(10, 0, 4)));
  CHECK_THAT(refusal([&] { std::ignore = world.handle("sheer"); }),
             ContainsSubstring("did you mean 'shear'"));
  CHECK_THAT(refusal([&] { measure({{"object", "dice"}}); }),
             ContainsSubstring("did you mean 'die'"));
}

TEST_CASE("a pad's reading averages two steps, and has the noise, dropout and holds asked for") {
  Scene scene = make_rod();
  scene.robot.hands = {{.fingers = {{"finger", 0, 0}}}};
  scene.objects = {make_die(0)};
  State state(scene);
  state.contacts = {{Part::of_link(0), Part::of_object(0), Vec3::Zero(), Vec3::UnitZ(), {0, 0, 4}}};
  MountedSensor sensor(catalog(), "fingertip_force",
                       {scene, Options(Json{{"noise", 0.2}, {"dropout", 0.05}, {"hold", 0.02}})});
  Random random(1);
  sensor.reset(state, random);
  CHECK(sensor[sensor.handle("averaged")][0] == 2);

  constexpr int steps = 10'000;
  double dropped = 0;
  double repeated = 0;
  double squares = 0;
  for (int step = 0; step < steps; ++step) {
    const float before = sensor[sensor.handle("reading")][0];
    sensor.update(state, random);
    const float reading = sensor[sensor.handle("reading")][0];
    dropped += reading == 0 ? 1 : 0;
    repeated += reading == before && reading > 0 ? 1 : 0;
    squares += reading == 0 ? 0 : square(reading / 4 - 1);
  }
  CHECK(sensor[sensor.handle("averaged")][0] == 4);
  CHECK(dropped / steps == near(0.05, 0.008));
  CHECK(repeated / steps == near(0.019, 0.005));
  CHECK(std::sqrt(squares / (steps - dropped)) == near(0.2, 0.006));
}

TEST_CASE("a reading's direction has the noise asked for, and goes stale or drops out with it") {
  Scene scene = make_rod();
  scene.robot.hands = {{.fingers = {{"finger", 0, 0}}}};
  scene.objects = {make_die(0)};
  State state(scene);
  state.contacts = {{Part::of_link(0), Part::of_object(0), Vec3::Zero(), Vec3::UnitZ(), {0, 0, 4}}};
  const Json options = {{"noise", 0.1}, {"dropout", 0.1}, {"hold", 0.1}, {"direction_noise", 0.1}};
  MountedSensor sensor(catalog(), "fingertip_force", {scene, Options(options)});
  Random random(1);
  sensor.reset(state, random);
  const auto reading = [&] { return sensor[sensor.handle("reading")][0]; };
  const auto direction = [&] { return sensor.vector(sensor.handle("direction")); };
  double squares = 0;
  int count = 0;
  for (int step = 0; step < 2000; ++step) {
    const float last_reading = reading();
    const Vec3 last_direction = direction();
    sensor.update(state, random);
    REQUIRE((reading() == last_reading) == (direction() == last_direction));
    REQUIRE(direction().norm() == near(reading() > 0 ? 1 : 0, 1e-5));
    squares += square(direction().x());
    count += reading() > 0 ? 1 : 0;
  }
  CHECK(std::sqrt(squares / count) == near(0.1, 0.01));
}

}  // namespace deft::test
