#include <deft/checks.hpp>
#include <deft/trained_policy.hpp>
#include <fstream>

#include "support/students.hpp"

namespace deft::test {
namespace {

std::vector<double> losses_of(const Path& run) {
  std::vector<double> losses;
  std::ifstream lines(run / "metrics.jsonl");
  for (std::string line; std::getline(lines, line);) losses.push_back(Json::parse(line)["loss"]);
  return losses;
}

}  // namespace

TEST_CASE("a student learns to pick up within seconds, and its run resumes") {
  const TemporaryFolder folder;
  const Path run = folder / "run";
  REQUIRE(distill_briefly(run, {"pick_up", "--demo", "cube_lift", "--steps", "40000", "--set",
                                "dagger.environments=32", "--set", "dagger.rollout=512"})
              .status == 0);
  CHECK(run_deft({"eval", run, "--episodes", "16", "--json"})
            .json()
            .at("success_rate")
            .get<double>() > 0.8);
  CHECK(run_deft({"distill", "--resume", run, "--steps", "512", "--json"})
            .json()
            .at("steps")
            .get<double>() > 40'512);
  CHECK(losses_of(run).back() < 0.02);
}

TEST_CASE("the paper's student has 417 values and a cloud of 1055 points, and its loss falls") {
  const TemporaryFolder folder;
  const Path run = folder / "run";
  const auto distill_for = [&](const Path& out, const std::string& epochs) {
    REQUIRE(distill_briefly(out, {"pick_up", "--recipe", "paper", "--demo", "cube_lift", "--set",
                                  "dagger.environments=16", "--set", "dagger.rollout=64", "--set",
                                  "dagger.minibatch=16", "--set", "dagger.rounds=1", "--set",
                                  "dagger.epochs=" + epochs})
                .json()["steps"] == 64);
    return losses_of(out).back();
  };
  CHECK(distill_for(run, "25") < 0.5 * distill_for(folder / "untrained", "1"));
  const TensorFile file = read_policy(catalog(), run);
  CHECK(file.tensors.at("normalizer.mean").shape[0] == 417);
  CHECK(file.tensors.at("actor.0.weight").shape == std::vector<std::int64_t>{512, 481});
  CHECK(file.description["observations"].back()["size"] == 1055 * 5);
}

TEST_CASE("several teachers give one student, the same at any thread count", "[threads]") {
  const TemporaryFolder folder;
  const auto distill_on = [&](const std::string& threads) {
    return distill_briefly(folder / threads, {"in_hand_translation", "in_hand_rotation", "--steps",
                                              "4096", "--threads", threads})
        .json();
  };
  CHECK(distill_on("1")["eval"]["per_task"].size() == 2);
  distill_on("3");
  CHECK(read_policy(catalog(), folder / "1").tensors.at("actor.0.weight").values ==
        read_policy(catalog(), folder / "3").tensors.at("actor.0.weight").values);
  const Json one =
      run_deft({"eval", folder / "1", "--task", "in_hand_rotation", "--episodes", "2", "--json"})
          .json();
  CHECK(one["per_demo"].contains("dial_turn"));
  CHECK(one["per_demo"].size() == 2);
}

TEST_CASE("a baseline can be a teacher, and its student imitates it") {
  const std::string trainer = GENERATE("replay", "dapg", "maniptrans");
  CAPTURE(trainer);
  const TemporaryFolder folder;
  REQUIRE(run_deft({"train", "pick_up", "--trainer", trainer, "--demo", "cube_lift", "--steps",
                    "4096", "--set", "ppo.environments=16", "--set", "run.selection_episodes=1",
                    "--set", "run.closing_episodes=1", "--out", folder / "teacher"})
              .status == 0);
  std::ignore =
      distill_briefly(folder / "student", {folder / "teacher", "--steps", "8192", "--set",
                                           "dagger.environments=32", "--set", "dagger.rollout=512"})
          .json();
  CHECK(losses_of(folder / "student").back() < 0.01);
}

// Each bound is about three standard errors under the documented rate.
TEST_CASE("each shipped student scores as documented on simd, and works on Bullet") {
  const auto [task, least_on_simd, least_on_bullet] =
      GENERATE(table<std::string, double, double>({{"pick_up", 0.96, 0.8},
                                                   {"tool_use", 0.92, 0.8},
                                                   {"peg_insertion", 0.75, 0.5},
                                                   {"in_hand_rotation", 0.96, 0.8},
                                                   {"in_hand_translation", 0.95, 0.8}}));
  CAPTURE(task);
  const auto rate_on = [&](const char* physics, const char* episodes) {
    return run_deft(
               {"eval", task + ":student", "--physics", physics, "--episodes", episodes, "--json"})
        .json()
        .at("success_rate")
        .get<double>();
  };
  CHECK(rate_on("simd", "96") >= least_on_simd);
  CHECK(rate_on("bullet", "6") >= least_on_bullet);
}

TEST_CASE("a student's task passes the conformance checks") {
  const TrainedPolicy student(catalog(), read_policy(catalog(), "in_hand_translation:student"));
  CHECK(check_task(student.task(), 0)["passed"] == true);
}

TEST_CASE("distill refuses what cannot have a student, and makes no folder") {
  using Arguments = std::vector<std::string>;
  const auto [arguments, cause] = GENERATE(table<Arguments, std::string>({
      {Arguments(), "name from 1 to 64 teachers"},
      {{"die_reorientation"}, "has no student"},
      {{"handover"}, "a student has one"},
      {{"pick_up:student"}, "this is a student"},
      {{"in_hand_translation", "--set", "student.touch=binery"}, "did you mean 'binary'"},
      {{"in_hand_translation", "--set", "camera.widht=3"}, "did you mean 'width'"},
      {{"in_hand_translation", "--set", "camera.crop_low=[0.7,-0.4,0.425]"}, "camera's crop"},
      {{"in_hand_translation", "--set", "dagger.buffer=50000000"}, "5 is the limit"},
  }));
  const TemporaryFolder folder;
  const Process::Result result = distill_briefly(folder / "run", arguments);
  CHECK(result.status == 2);
  CHECK_THAT(result.err, ContainsSubstring(cause));
  CHECK_FALSE(std::filesystem::exists(folder / "run"));
}

TEST_CASE("the ablation table has a teacher, the rows asked for and the unseen objects") {
  const TemporaryFolder folder;
  const Json rows =
      run_deft({"table", "ablations", "--row", "full", "depth_image", "vector_touch",
                "proprioception", "--minutes", "0.002", "--episodes", "1", "--out", folder / "t",
                "--set", R"(demos=["cube_lift"])", "--set", "run.selection_episodes=1", "--json"})
          .json()["rows"];
  for (const char* row :
       {"teacher", "full", "depth_image", "proprioception", "thin_box", "big_duck"}) {
    CHECK(rows.at(row).at("episodes") == 1);
    CHECK(rows.at(row).at("protocol_changes").at("misplacement") == 0.03);
  }
  CHECK_FALSE(rows.contains("no_touch"));
  const auto last_field = [&](const char* row) {
    return read_policy(catalog(), folder / "t" / row).description["observations"].back()["name"];
  };
  CHECK(last_field("full") == "points");
  CHECK(last_field("depth_image") == "depth");
  CHECK(last_field("proprioception") == "phase");
}

}  // namespace deft::test
