#include <deft/batch.hpp>
#include <deft/trained_policy.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

/// The mean distance, per value, between a policy's actions and the reference's, while it drives.
float departure(const Path& run) {
  const TrainedPolicy trained(catalog(), read_policy(catalog(), run));
  const Task& task = trained.task();
  Batch batch(task, {.environments = 16});
  Matrix actions(batch.size(), task.action_size());
  float sum = 0;
  constexpr int steps = 40;
  for (int step = 0; step < steps; ++step) {
    trained.policy().act(batch.observations().leftCols(task.actor().size()), actions);
    sum += (actions - batch.observations().middleCols(task.actor().offset("reference_action"),
                                                      actions.cols()))
               .cwiseAbs()
               .mean();
    batch.step(actions);
  }
  return sum / steps;
}

}  // namespace

TEST_CASE("replay commands the reference, reaches the object and learns nothing") {
  const TemporaryFolder folder;
  const Json result =
      run_deft({"train", "pick_up", "--trainer", "replay", "--demo", "cube_lift", "--out",
                folder / "run", "--set", "run.closing_episodes=8", "--json"})
          .json();
  CHECK(result["steps"] == 0);
  CHECK(result["eval"]["reach_rate"] == 1);
  CHECK(departure(folder / "run") == 0);
}

TEST_CASE("the learning baselines imitate the reference first, and resume") {
  const std::string trainer = GENERATE("dapg", "maniptrans");
  CAPTURE(trainer);
  const TemporaryFolder folder;
  const std::string share =
      trainer == "dapg" ? "dapg.cloning_share=0.8" : "maniptrans.imitation_share=0.8";
  REQUIRE(run_deft({"train", "pick_up", "--trainer", trainer, "--demo", "cube_lift", "--steps",
                    "100000", "--out", folder / "run", "--set", share, "--set",
                    "run.closing_episodes=1", "--set", "run.selection_episodes=1"})
              .status == 0);
  CHECK(read_policy(catalog(), folder / "run").description["policy"] == trainer);
  CHECK(departure(folder / "run") < 0.06);
  CHECK(run_deft({"train", "--resume", folder / "run", "--steps", "4096", "--json"})
            .json()
            .at("steps")
            .get<double>() > 104'000);
  CHECK(departure(folder / "run") < 0.06);
}

TEST_CASE("a baseline names the interface that it needs") {
  const Process::Result result = run_deft({"train", "die_reorientation", "--trainer", "dapg"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, ContainsSubstring("interface=direct"));
}

TEST_CASE("the table is made cell by cell, and only its missing cells are made again") {
  const TemporaryFolder folder;
  const auto table = [&](const std::string& minutes) {
    return run_deft({"table", "dexx", "--task", "in_hand_translation", "--minutes", minutes,
                     "--episodes", "2", "--out", folder / "t", "--set", "run.selection_episodes=1",
                     "--json"});
  };
  const Json row = table("0.005").json()["rows"]["in_hand_translation"];
  for (const char* trainer : {"ppo", "untrained", "dapg", "maniptrans", "replay"}) {
    CHECK(row[trainer]["episodes"] == 2);
    CHECK(row[trainer]["success_rate_ci95"].size() == 2);
  }
  CHECK_THAT(
      read_file(folder / "t/table.md"),
      ContainsSubstring("| `handover` | - |") && ContainsSubstring("0.0 (0-66) |") &&
          ContainsSubstring("| Success | Untrained | DAPG |") &&
          ContainsSubstring("| `residual` | `residual` | `direct` | `direct` | `direct` |\n"));

  std::filesystem::remove(folder / "t/in_hand_translation-dapg/eval.json");
  const Process::Result again = table("0.005");
  CHECK(again.json()["rows"]["in_hand_translation"] == row);
  CHECK_THAT(again.err, ContainsSubstring("-dapg") && !ContainsSubstring("-ppo"));
  const Process::Result other = table("0.01");
  CHECK(other.status == 2);
  CHECK_THAT(other.err, ContainsSubstring("made with minutes 0.005, not 0.01"));
}

}  // namespace deft::test
