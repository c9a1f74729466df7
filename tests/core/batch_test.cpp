#include <deft/batch.hpp>
#include <deft/threads.hpp>
#include <set>

#include "support/support.hpp"

namespace deft::test {
namespace {

/// The observations and rewards of the first `kept` environments under actions fixed by their
/// number.
std::vector<float> trace_of(const Task& task, const BatchSettings& settings, int threads, int kept,
                            int steps) {
  const ThreadLimit limit(threads);
  Batch batch(task, settings);
  Matrix actions(batch.size(), task.action_size());
  std::vector<float> trace;
  for (int step = 0; step < steps; ++step) {
    for (int row = 0; row < batch.size(); ++row) {
      Random random = Random(step).fork(row);
      for (float& action : actions.row(row)) action = random.uniform(-1.5F, 1.5F);
    }
    batch.step(actions);
    for (int row = 0; row < kept; ++row) {
      std::ranges::copy(batch.observations().row(row), std::back_inserter(trace));
      trace.push_back(batch.rewards()[row]);
    }
  }
  return trace;
}

}  // namespace

TEST_CASE("episodes are the same at any number of threads and environments", "[threads]") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  const Task task = Task::from_recipe(catalog(), "die_reorientation", "paper",
                                      {"condition=robust", "decision_interval=2"});
  const int steps = backend == "simd" ? 150 : 40;
  const auto seven = trace_of(task, {backend, 7, 5}, 1, 7, steps);
  CHECK(trace_of(task, {backend, 7, 5}, 4, 7, steps) == seven);
  CHECK(trace_of(task, {backend, 1, 5}, 1, 1, steps) ==
        trace_of(task, {backend, 7, 5}, 2, 1, steps));
  CHECK(trace_of(task, {backend, 7, 6}, 2, 7, steps) != seven);
  const int brief = backend == "simd" ? steps : 2;
  CHECK(trace_of(task, {backend, 1000, 5}, 2, 7, brief) ==
        trace_of(task, {backend, 7, 5}, 1, 7, brief));
}

TEST_CASE("a time-out keeps its final observation, and the row shows the next episode") {
  const Task task =
      Task::from_recipe(catalog(), "slider", "fast", {"steps=5", "decision_interval=2"});
  Batch batch(task, {.environments = 3});
  const int clock = task.critic().offset("clock");
  const Matrix actions = Matrix::Ones(3, 1);
  batch.step(actions);
  batch.step(actions);
  CHECK(batch.outcomes()[1] == Outcome::running);
  CHECK(batch.observations()(1, clock) == 4);
  batch.step(actions);
  CHECK(batch.outcomes()[1] == Outcome::timed_out);
  CHECK(batch.final_observations()(1, clock) == 5);
  CHECK(batch.final_observations()(1, 0) > 0.1);
  CHECK(batch.observations()(1, clock) == 0);
  CHECK(batch.observations()(1, 0) == 0);
  const BatchTotals totals = batch.take_totals();
  CHECK(totals.control_steps == 15);
  CHECK(totals.episodes == 3);
}

TEST_CASE("a value that is not finite is named, and resets its environment only", "[threads]") {
  const std::string backend = EVERY_BACKEND();
  const auto [poison, term] =
      GENERATE(table<std::string, std::string>({{"action", "action 0"},
                                                {"target", "target of joint 'rail'"},

                                                {"reward", "reward 'closeness'"},
                                                {"observation", "observation 'goal'"}}));
  CAPTURE(backend, poison);
  // The task turns an action of 7 into the fault asked for.
  const Task task = Task::from_recipe(catalog(), "slider", "fast", {"poison=" + poison});
  Batch sick(task, {backend, 5});
  Batch well(task, {backend, 5});
  const Matrix actions = Matrix::Constant(5, 1, 0.5F);
  Matrix poisoned = actions;
  poisoned(3, 0) = poison == "action" ? std::nanf("") : 7;
  for (int step = 0; step < 6; ++step) {
    sick.step(step == 2 ? poisoned : actions);
    well.step(actions);
    if (step == 2) CHECK(sick.outcomes()[3] == Outcome::terminated);
    CHECK(sick.observations().allFinite());
    CHECK(std::isfinite(sick.rewards()[3]));
    for (const int row : {0, 1, 2, 4})
      CHECK(sick.observations().row(row) == well.observations().row(row));
  }
  CHECK(sick.episode_steps(3) == 3);
  const std::vector<Fault> faults = sick.take_totals().faults;
  REQUIRE(faults.size() == 1);
  CHECK_THAT(faults[0].message(), ContainsSubstring("environment 3") && ContainsSubstring(term));
}

TEST_CASE("a state that is not finite is named, and leaves its neighbours alone") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  const Task task = Task::from_recipe(catalog(), "slider", "fast", {"poison=state", "steps=2"});
  Batch sick(task, {backend, 5});
  Batch well(task, {backend, 5});
  for (int step = 0; step < 6; ++step) {
    Matrix actions = Matrix::Constant(5, 1, 0.5F);
    well.step(actions);
    if (step == 1) actions(3, 0) = 7;
    sick.step(actions);
    CHECK(sick.observations().allFinite());
    for (const int row : {0, 1, 2, 4})
      CHECK(sick.observations().row(row) == well.observations().row(row));
  }
  const std::vector<Fault> faults = sick.take_totals().faults;
  REQUIRE(faults.size() == 1);
  CHECK_THAT(faults[0].message(),
             ContainsSubstring("environment 3") && ContainsSubstring("state of joint 'rail'"));
}

TEST_CASE("one batch mixes a task's scenes", "[threads]") {
  const Task task = Task::from_recipe(catalog(), "slider", "fast", {"scenes=3"});
  Batch batch(task, {.environments = 20});
  batch.step(Matrix::Ones(20, 1));
  std::set<int> seen;
  for (int row = 0; row < batch.size(); ++row) {
    seen.insert(batch.environment(row));
    CHECK(batch.state(row).links[0].pose.position.y() == near(batch.environment(row) % 3, 1e-6));
  }
  CHECK(seen.size() == 20);
}

TEST_CASE("scenes that differ in their actuators, and actions of the wrong shape, are errors") {
  CHECK_THAT(refusal([] {
               Task::from_recipe(catalog(), "slider", "fast", {"scenes=2", "lopsided=true"});
             }),
             ContainsSubstring("scene 1 has 2 actuators, where the first has 1"));
  const Task task = Task::from_recipe(catalog(), "slider");
  Batch batch(task, {.environments = 3});
  CHECK_THAT(refusal([&] { batch.step(0, Matrix::Zero(3, 50)); }),
             ContainsSubstring("expected 3 x 1 actions, got 3 x 50"));
  CHECK_THAT(refusal([&] { batch.step(0, Matrix::Zero(2, 1)); }), ContainsSubstring("got 2 x 1"));
  for (const int block : {-1, 1})
    CHECK_THAT(refusal([&] { batch.step(block, Matrix::Zero(3, 1)); }),
               ContainsSubstring("the blocks are 0 to 0"));
}

TEST_CASE("rewards are weighted terms of the task and of plugins") {
  const Task task = Task::from_recipe(
      catalog(), "slider", "fast",
      {"rewards.action_bound=-2", "rewards.action_rate=-1", "rewards.target_rate=-3"});
  Batch batch(task, {});
  batch.step(Matrix::Constant(1, 1, 1.4F));
  CHECK(batch.rewards()[0] == Approx(-2 * square(0.5F) - square(1.4F) - 3));
  CHECK_THAT(
      refusal([] { Task::from_recipe(catalog(), "slider", "fast", {"rewards.closenes=1"}); }),
      ContainsSubstring("did you mean 'closeness'"));
}

}  // namespace deft::test
