#include <catch2/catch_test_macros.hpp>
#include <deft/testing.hpp>
#include <deft/tracking/acting.hpp>

namespace {

/// The score of an episode that goes as the reference does, but ends `miss` metres off at `speed`.
float score(float miss, float speed) {
  const deft::Catalog catalog({PLUGINS});
  const deft::Task task = deft::Task::from_recipe(catalog, "place_gently");
  return deft::tracking::act_out(task, [&](const auto& episode, deft::State& state) {
    if (episode.frame < episode.track().last()) return;
    state.objects[deft::workcell::object].pose.position.x() += miss;
    state.objects[deft::workcell::object].velocity = {speed, 0, 0};
  });
}

}  // namespace

TEST_CASE("place_gently passes the conformance checks on every backend") {
  const deft::Catalog catalog({PLUGINS});
  const deft::Task task = deft::Task::from_recipe(catalog, "place_gently");
  const std::vector<std::string> problems = deft::testing::problems_of(task);
  CAPTURE(problems);
  CHECK(problems.empty());
}

TEST_CASE("place_gently asks for the goal within 15 mm, and for the demo's speed limit") {
  CHECK(score(0.014F, 0.79F) == 1);
  CHECK(score(0.016F, 0.79F) == 0);
  CHECK(score(0.014F, 0.81F) == 0);
}
