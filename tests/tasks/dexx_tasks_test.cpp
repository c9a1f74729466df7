// What every task from demonstrations must do.
#include <deft/checks.hpp>
#include <deft/evaluation.hpp>
#include <deft/trained_policy.hpp>

#include "support/demos.hpp"

namespace deft::test {

#define EVERY_DEXX_TASK()                                                                     \
  GENERATE("pick_up", "tool_use", "peg_insertion", "in_hand_rotation", "in_hand_translation", \
           "handover")

TEST_CASE("a robot that does nothing scores zero on every demo of every task") {
  const Task task = Task::from_recipe(catalog(), EVERY_DEXX_TASK());
  for (int demo = 0; demo < task.prototype().scene_count(); ++demo) {
    CAPTURE(task.name(), demo);
    const auto env = task.prototype().clone();
    env->select_scene(demo);
    Simulation sim("bullet", env->scene());
    Random random(demo);
    start_episode(*env, sim.state, sim.dynamics, random);
    sim.start();
    sim.targets = sim.state.joint_positions;
    do sim.step();
    while (env->advance(sim.state, random) == Outcome::running);
    Json report;
    env->report(report);
    CHECK(env->score() == 0);
    CHECK((report["reached"] == false && report["grasped"] == false && report["relaxed"] == false));
  }
}

// Each bound is about three standard errors under the documented rate.
TEST_CASE("each task's shipped policy scores as documented on simd, and works on Bullet") {
  const auto [name, least_on_simd, least_on_bullet] =
      GENERATE(table<std::string, double, double>({{"pick_up", 0.97, 0.94},
                                                   {"tool_use", 0.95, 0.94},
                                                   {"peg_insertion", 0.84, 0.77},
                                                   {"in_hand_rotation", 0.97, 0.94},
                                                   {"in_hand_translation", 0.96, 0.94},
                                                   {"handover", 0.95, 0.94}}));
  CAPTURE(name);
  const TrainedPolicy shipped(catalog(), read_policy(catalog(), name));
  const Json result = evaluate(shipped.task(), shipped.policy(), {"simd", 192});
  CHECK(result.at("success_rate").get<double>() >= least_on_simd);
  CHECK(result.at("reach_rate").get<double>() >= 0.95);
  CHECK(result.at("median_end_error_m").get<double>() < 0.02);
  CHECK(
      evaluate(shipped.task(), shipped.policy(), {"bullet", 18}).at("success_rate").get<double>() >=
      least_on_bullet);
}

TEST_CASE("tasks with fixtures or two arms pass the conformance checks under each interface") {
  const auto [name, recipe] =
      GENERATE(std::pair{"peg_insertion", "fast"}, std::pair{"handover", "paper"},
               std::pair{"handover", "replay"});
  CAPTURE(name, recipe);
  CHECK(check_task(Task::from_recipe(catalog(), name, recipe))["problems"].empty());
}

TEST_CASE("a task refuses a demo that does not do its job") {
  for (const auto& [task, demo, cause] : std::vector<std::array<std::string, 3>>{
           {"peg_insertion", "cube_lift", "no fixture named \"hole\""},
           {"in_hand_rotation", "block_draw_in", "degrees within the hand"},
           {"in_hand_translation", "cube_carry", "mm within the hand"},
           {"handover", "cube_lift", "needs two"},
           {"pick_up", "bar_handover", "takes one"}}) {
    const Process::Result result = run_deft({"train", task, "--demo", demo});
    CHECK(result.status == 2);
    CHECK_THAT(result.err, ContainsSubstring(demo + "/demo.json") && ContainsSubstring(cause));
  }
}

TEST_CASE("an object that starts in the hand has passed Grasp, and falls if it is not held") {
  const TemporaryFolder folder;
  Json json = read_json(find_demos(catalog(), "block_draw_in").front());
  json["starts_in_hand"] = true;
  json["script"]["path"].erase(0);
  json["script"]["path"][0]["offset"] = {0, 0, 0};
  write_json(folder / "demo.json", json);
  const Task task = Task::from_recipe(catalog(), "in_hand_translation", "fast",
                                      {"demos=" + Json::array({folder.path()}).dump()});
  struct Constant : Policy {
    explicit Constant(float value) : value(value) {}
    void act(const ConstMatrixView& /*observations*/, MatrixView actions) const override {
      actions.setConstant(value);
    }
    float value;
  };
  const Json squeezed = evaluate(task, Constant(0), {"simd", 32});
  CHECK(squeezed["grasp_rate"] == 1);
  CHECK(squeezed.at("median_end_error_m").get<double>() < 0.05);
  const Json opened = evaluate(task, Constant(-1), {"simd", 32});
  CHECK(opened["success_rate_relaxed"] == 0);
}

TEST_CASE("the handover policy also works from the left hand to the right") {
  const TemporaryFolder folder;
  write_json(folder / "demo.json", recorded("bar_handover", 1, Vec3(1, -1, 1).asDiagonal()));
  CHECK(run_deft({"eval", "handover", "--demo", folder.path(), "--physics", "simd", "--episodes",
                  "32", "--json"})
            .json()
            .at("success_rate")
            .get<double>() > 0.7);
}

}  // namespace deft::test
