#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <deft/testing.hpp>
#include <deft/trained_policy.hpp>

using Catch::Approx;
using namespace deft;

TEST_CASE("the pincer closes until its tips touch, and the sensor reads that") {
  const Catalog catalog({PLUGINS});
  testing::Simulation pincer(catalog, {.robot = *catalog.make<Robot>("pincer")});
  const auto aperture = [&] {
    return testing::sense(catalog, "aperture", pincer.scene, pincer.state, "distance").at(0);
  };
  CHECK(aperture() == Approx(0.08));
  pincer.targets = {0.6F, 0.6F};
  pincer.run(1);
  CHECK(aperture() == Approx(2 * 0.008).margin(0.001));
}

TEST_CASE("overspeed counts only what passes its limit") {
  const Catalog catalog({PLUGINS});
  const Scene scene{.robot = *catalog.make<Robot>("pincer")};
  State state(scene);
  state.joint_velocities = {-5, 2};
  CHECK(testing::reward(catalog, "overspeed", scene, state, {}, {"limit=3"}) == 2);
}

TEST_CASE("a policy file names the plugin that runs it") {
  const Catalog catalog({PLUGINS});
  const Task task = Task::from_recipe(catalog, "point_finger");
  const std::int64_t inputs = task.actor().size();
  TensorFile file = describe_policy(task, task.decision_interval());
  file.description["policy"] = "linear";
  file.tensors["gains"] = {{inputs, task.action_size()},
                           std::vector(inputs * task.action_size(), 0.5F)};
  Matrix actions(1, task.action_size());
  TrainedPolicy(catalog, file).policy().act(Matrix::Ones(1, inputs), actions);
  CHECK(actions(0, 0) == Approx(0.5 * inputs));
}
