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

}  // namespace deft::test
