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

}  // namespace deft::test
