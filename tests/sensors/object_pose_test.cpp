#include <deft/sensor.hpp>

#include "support/scenes.hpp"
#include "support/support.hpp"

namespace deft::test {

TEST_CASE("object_pose is late by its latency, and forgets the last episode") {
  const Scene scene{.objects = {make_die(0)}};
  MountedSensor sensor(
      catalog(), "object_pose",
      {scene, Options(Json{{"object", "die"}, {"position_noise", 0}, {"dropout", 0}})});
  State state(scene);
  Random random;
  for (const float start : {10.F, 20.F}) {
    state.objects[0].pose.position.x() = start;
    sensor.reset(state, random);
    for (int step = 1; step < 6; ++step) {
      ++state.objects[0].pose.position.x();
      sensor.update(state, random);
      CHECK(sensor.vector(sensor.handle("position")).x() == start + std::max(0, step - 2));
    }
  }
}

TEST_CASE("object_pose has Dex-X's noise and dropout, and a bias that lasts an episode") {
  const Scene scene{.objects = {make_die(0)}};
  MountedSensor sensor(catalog(), "object_pose",
                       {scene, Options(Json{{"object", "die"}, {"position_bias", 0.05}})});
  const State state(scene);
  Random random(3);
  constexpr int episodes = 100;
  constexpr int steps = 100;
  double noise = 0;
  double bias = 0;
  double turn = 0;
  double repeats = 0;
  for (int episode = 0; episode < episodes; ++episode) {
    sensor.reset(state, random);
    Eigen::ArrayXf readings(steps);
    for (int step = 0; step < steps; ++step) {
      sensor.update(state, random);
      readings[step] = sensor.vector(sensor.handle("position")).y();
      repeats += step > 0 && readings[step] == readings[step - 1] ? 1 : 0;
      turn += square(2 * sensor[sensor.handle("orientation")][1]) / (episodes * steps);
    }
    CHECK(std::abs(readings.mean()) < 0.053);
    bias += square(readings.mean()) / episodes;
    noise += (readings - readings.mean()).square().mean() / episodes;
  }
  CHECK(std::sqrt(noise) == near(0.008, 3e-4));
  CHECK(std::sqrt(bias) == near(0.05 / std::sqrt(3), 0.004));
  CHECK(std::sqrt(turn) == near(std::hypot(0.06, 0.05), 0.007));
  CHECK(repeats / (episodes * steps) == near(0.02, 0.005));
}

}  // namespace deft::test
