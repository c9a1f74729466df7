// How a policy is judged depends on nothing but the flags of eval.
#include <deft/services/demo.hpp>
#include <deft/statistics.hpp>
#include <deft/trained_policy.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

Json eval_on_simd(const std::string& policy, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"eval", policy, "--physics", "simd", "--episodes", "8", "--json"});
  return run_deft(flags).json();
}

}  // namespace

TEST_CASE("what a policy was trained with does not change how it is judged") {
  const TemporaryFolder folder;
  const auto train_with = [&](const char* run, std::vector<std::string> flags) {
    flags.insert(
        flags.begin(),
        {"train", "pick_up", "--trainer", "untrained", "--demo", "cube_lift", "--out", folder / run,
         "--set", "run.selection_episodes=1", "--set", "run.closing_episodes=2", "--json"});
    return run_deft(flags).json().at("eval");
  };
  const Json closing = train_with("standard", {});
  CHECK(closing.at("protocol_changes") == Json::object());
  CHECK(train_with("eased", {"--set", "misplacement=0", "--set", "start=random", "--set",
                             R"(object={"box":[0.06,0.06,0.05]})"}) == closing);
  CHECK(eval_on_simd(folder / "eased") == eval_on_simd(folder / "standard"));
  const Json description = read_policy(catalog(), folder / "eased").description;
  for (const char* term : {"misplacement", "start", "object"}) {
    CHECK_FALSE(description.at("options").contains(term));
    CHECK(description.at("training").at("protocol_changes").contains(term));
  }
}

TEST_CASE("terms of the protocol in an older policy file are not read") {
  const auto [policy, terms] = GENERATE(table<std::string, std::string>({
      {"in_hand_translation", R"({"misplacement": 0, "object": {"box": [0.04, 0.04, 0.04]}})"},
      {"in_hand_translation:student", R"({"camera": {"noise": 0, "turn": 0}, "start": "random"})"},
      {"die_reorientation", R"({"gates": "article", "condition": "adverse"})"},
  }));
  const TemporaryFolder folder;
  TensorFile file = read_policy(catalog(), policy);
  file.description["options"].merge_patch(Json::parse(terms));
  file.write(folder / "policy.safetensors");
  CHECK(eval_on_simd(folder.path()) == eval_on_simd(policy));
}

TEST_CASE("eval lists each change that its flags make, and no other") {
  const Json changed =
      eval_on_simd("pick_up:student", {"--demo", "cube_lift", "--condition", "adverse", "--set",
                                       "camera.noise=0", "--set", "misplacement=0.01", "--set",
                                       "solver.iterations=30", "--set", "camera.width=320"});
  CHECK(changed.at("protocol_changes") ==
        Json{{"condition", "adverse"}, {"camera.noise", 0}, {"solver.iterations", 30}});
  CHECK(eval_on_simd("die_reorientation", {"--set", "gates=article"}).at("protocol_changes") ==
        Json{{"gates", "article"}});
}

TEST_CASE("every demo counts equally, however many episodes are asked for") {
  const TemporaryFolder folder;
  Json hopeless = read_json(find_demos(catalog(), "cube_lift").front());
  hopeless.update({{"name", "anvil"}, {"mass", 30}});
  write_json(folder / "demo.json", hopeless);
  const int episodes = GENERATE(2, 4);
  const Json result =
      run_deft({"eval", "pick_up", "--demo", "cube_lift", "cube_carry", folder.path(), "--physics",
                "simd", "--episodes", std::to_string(episodes), "--json"})
          .json();
  CHECK(result.at("episodes") == std::max(3, episodes));
  CHECK(result.at("per_demo").at("anvil").at("episodes") == 1);
  CHECK(result.at("success_rate").get<double>() == Approx(2.0 / 3));
  CHECK(result.at("score").get<double>() == Approx(2.0 / 3));
}

TEST_CASE("a weighted rate has the Wilson interval of its effective number of trials") {
  WeightedRate rate;
  // Kish's number is 12 * 12 / 24 = 6.
  for (int trial = 0; trial < 8; ++trial) rate.add(true, 1);
  rate.add(false, 4);
  Json summary;
  rate.add_to(summary, "rate");
  CHECK(summary.at("rate").get<double>() == Approx(4.0 / 6));
  CHECK(summary.at("rate_ci95").at(0).get<double>() == Approx(wilson_interval(4, 6)[0]));
  CHECK(summary.at("rate_ci95").at(1).get<double>() == Approx(wilson_interval(4, 6)[1]));
}

}  // namespace deft::test
