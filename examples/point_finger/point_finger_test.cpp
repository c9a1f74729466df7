#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <deft/testing.hpp>

TEST_CASE("point_finger passes the conformance checks on every backend") {
  const deft::Catalog catalog({PLUGINS});
  const deft::Task task = deft::Task::from_recipe(catalog, "point_finger");
  const std::vector<std::string> problems = deft::testing::problems_of(task);
  CAPTURE(problems);
  CHECK(problems.empty());
}

TEST_CASE("point_finger's reward is minus the distance to its goal") {
  const deft::Catalog catalog({PLUGINS});
  const deft::Task task = deft::Task::from_recipe(catalog, "point_finger", "fast", {"steps=1"});
  deft::testing::Episode episode(task);
  episode.state().joint_positions[episode.scene().robot.joint("FFJ3")] = 1;
  CHECK(episode.judge() == deft::Outcome::timed_out);
  const deft::Vec3 to_goal(episode.observation("to_goal").data());
  CHECK(episode.rewards().at("closeness") == Catch::Approx(-to_goal.norm()));
}
