#include <deft/trained_policy.hpp>

#include "support/support.hpp"

namespace deft::test {

TEST_CASE("list names the plugins of each kind") {
  const Json listed = run_deft({"list", "--json"}).json();
  for (const auto& [kind, name] : std::map<std::string, std::string>{{"tasks", "die_reorientation"},
                                                                     {"robots", "shadow_hand"},
                                                                     {"sensors", "fingertip_force"},
                                                                     {"rewards", "target_rate"},
                                                                     {"policies", "mlp"},
                                                                     {"trainers", "ppo"},
                                                                     {"physics", "simd"}}) {
    CHECK(std::ranges::count(listed[kind].get<std::vector<std::string>>(), name) == 1);
  }
}

TEST_CASE("eval prints the same figures at any thread count") {
  const auto [physics, episodes] =
      GENERATE(table<std::string, std::string>({{"simd", "21"}, {"bullet", "3"}}));
  const auto figures = [&](const char* threads, const char* seed) {
    return run_deft({"eval", "die_reorientation", "--physics", physics, "--episodes", episodes,
                     "--condition", "robust", "--threads", threads, "--seed", seed, "--json"})
        .json();
  };
  const Json one = figures("1", "0");
  CHECK(one == figures("3", "0"));
  CHECK(one != figures("2", "1"));
  for (const char* key : {"episodes", "commands_per_episode", "drop_rate", "median_latency_s"})
    CHECK(one[key].is_number());
}

TEST_CASE("bad input exits with 2 and names the cause") {
  using Arguments = std::vector<std::string>;
  const auto [arguments, cause] = GENERATE(table<Arguments, std::string>({
      {{"trian"}, "did you mean 'train'"},
      {{"train"}, "name a task"},
      {{"train", "die_reorientatio"}, "did you mean 'die_reorientation'"},
      {{"train", "slider", "--minutes", "-1"}, "--minutes"},
      {{"train", "slider", "--minutes", "1,5"}, "--minutes: expected a number such as 1.5"},
      {{"train", "slider", "--minutes", "nan"}, "--minutes: expected a number"},
      {{"train", "slider", "--steps", "1,5"}, "--steps: expected a whole number"},
      {{"train", "slider", "--set", "offset=1,5"}, "expected a number"},
      {{"list", "--seed", "0x10"}, "--seed: expected a whole number"},
      {{"check", "task", "slider", "--threads", "1'0"}, "--threads: expected a whole number"},
      {{"play", "die_reorientation", "--speed", "0,5"}, "--speed: expected a number"},
      {{"eval", "pick_up", "--demo", "caf\xE9"}, "not UTF-8"},
      {{"train", "slider", "--minutes", "1", "--steps", "1"}, "excludes"},
      {{"train", "slider", "--recipe", "slow"}, "unknown recipe 'slow'"},
      {{"train", "slider", "--physics", "bulet"}, "did you mean 'bullet'"},
      {{"train", "slider", "--set", "solver.iteration=3"}, "did you mean 'iterations'"},
      {{"train", "slider", "--device", "cuda"}, "not available"},
      {{"train", "--resume", "/nonexistent"}, "/nonexistent/checkpoint.safetensors"},
      {{"eval", "slider"}, "ships no policy"},
      {{"eval", "nothing"}, "no such policy file"},
      {{"eval", "die_reorientation", "--episodes", "0"}, "from 1 to"},
      {{"eval", "die_reorientation", "--set", "gate=article"}, "did you mean 'gates'"},
      {{"eval", "die_reorientation", "--condition", "advers"}, "did you mean 'adverse'"},
      {{"eval", "die_reorientation", "--set", "observation=paper"}, "does not fit the task"},
      {{"play", "die_reorientation", "--out", "film.avi"}, ".mp4 or .gif or .png"},
      {{"play", "die_reorientation"}, "--out, --forces or --plot"},
      {{"play", "die_reorientation", "--forces", "forces.txt"}, "must end in .csv"},
      {{"train", "pick_up", "--demo", "cube_lif"}, "did you mean 'cube_lift'"},
      {{"train", "pick_up", "--demo", "/"}, "no demo.json in this folder"},
      {{"train", "pick_up", "--robot", "shadow_hand"}, "each with keypoints"},
      {{"eval", "pick_up", "--set", "start=late"}, "first, random"},
      {{"retarget", "cube_lift", "--out", "/"}, "already exists"},
      {{"retarget", "cube_lift", "--augment", "-1", "--out", "x"}, "from 0 to"},
      {{"bench", "slider", "--envs", "0"}, "from 1 to"},
      {{"list", "--set", "a=1"}, "unknown key 'a'"},
      {{"check", "robot", "shadow"}, "did you mean 'shadow_hand'"},
  }));
  CAPTURE(arguments);
  const Process::Result result = run_deft(arguments);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK_THAT(result.err, ContainsSubstring(cause));
}

TEST_CASE("a leading zero does not make a number octal") {
  CHECK(
      run_deft({"eval", "in_hand_translation", "--physics", "simd", "--episodes", "010", "--json"})
          .json()
          .at("episodes") == 10);
}

TEST_CASE("a damaged or mismatched policy file exits with 2 and names the cause") {
  const TemporaryFolder folder;
  const Path file = folder / "policy";
  const auto refused = [&](const std::string& cause) {
    const Process::Result result = run_deft({"eval", file});
    CHECK(result.status == 2);
    CHECK_THAT(result.err, ContainsSubstring(file.string()) && ContainsSubstring(cause));
  };
  const TensorFile shipped = read_policy(catalog(), "die_reorientation");
  const auto changed = [&](auto change) {
    TensorFile copy = shipped;
    change(copy);
    copy.write(file);
  };
  std::string bytes = read_file(shipped.source);
  CHECK(bytes.size() < 2'000'000);
  write_file(file, bytes.substr(0, bytes.size() / 2));
  refused("cut short");
  bytes[bytes.size() / 2] ^= 1;
  write_file(file, bytes);
  refused("checksum");
  changed([](TensorFile& copy) { copy.tensors["actor.1.bias"] = {{1}, {0}}; });
  refused("tensor 'actor.1.bias' has shape [1]");
  changed([](TensorFile& copy) { copy.tensors["actor.0.weight"].values[5] = unlimited; });
  refused("not finite");
  changed([](TensorFile& copy) { copy.description["observations"][1]["name"] = "other"; });
  refused("does not fit the task");
  changed([](TensorFile& copy) { copy.description.erase("task"); });
  refused("no valid 'task'");
}

TEST_CASE("bench times every backend in one run") {
  const Json result =
      run_deft({"bench", "die_reorientation", "--envs", "8", "--seconds", "0.05", "--json"}).json();
  CHECK(result.at("physics_steps_per_s").get<double>() >
        result.at("env_steps_per_s").get<double>());
  CHECK(result["backends"].size() == catalog().names(Physics::kind).size());
  for (const Json& backend : result["backends"])
    CHECK(backend.at("contacts_per_step").get<double>() > 1);
}

TEST_CASE("the benchmark suite times a feature through both interfaces, small and large") {
  const Json rows =
      run_deft({"bench", "--feature", "start-up", "retargeting", "--json"}).json()["suite"];
  REQUIRE(rows.size() == 3);
  for (const Json& row : rows) {
    for (const char* key : {"command_seconds", "library_seconds", "peak_memory_mb"})
      CHECK(row.at(key) > 0);
  }
  CHECK_THAT(run_deft({"bench", "--feature", "rendring"}).err,
             ContainsSubstring("did you mean 'rendering'"));
}

TEST_CASE("check passes good plugins and catches a task that remembers") {
  const Json robot = run_deft({"check", "robot", "shadow_hand", "--json"}).json();
  CHECK(robot["joints"] == 24);
  CHECK(robot["actuators"] == 20);
  CHECK(robot["mass_kg"].get<double>() == Approx(3.794));
  CHECK(run_deft({"check", "task", "slider"}).status == 0);
  const Process::Result stale = run_deft({"check", "task", "slider", "--set", "poison=memory"});
  CHECK(stale.status == 1);
  CHECK_THAT(stale.out,
             ContainsSubstring("a reset must forget the last episode: 'error' differs at step 0"));
}

TEST_CASE("play writes a video, an animation and a picture that ffmpeg reads back") {
  const std::string name = GENERATE("it's: a, [film].mp4", "100%d.gif", "-still.png");
  const TemporaryFolder folder;
  const Json result = run_deft({"play", "die_reorientation", "--out", folder / name, "--seconds",
                                "1", "--width", "160", "--json"})
                          .json();
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
  const std::string pixels =
      Process(
          {"sh", "-c", R"(ffmpeg -v error -i - -f rawvideo -pix_fmt gray - < "$0")", folder / name})
          .wait()
          .out;
  const std::size_t frame = name.ends_with("png") ? pixels.size() / 2 : std::size_t{160} * 120;
  CHECK(pixels.size() >= result["frames"].get<std::size_t>() * 160 * 120);
  REQUIRE(pixels.size() >= 2 * frame);
  CHECK((pixels.substr(0, frame) != pixels.substr(pixels.size() - frame)));
  const auto bright =
      std::ranges::count_if(pixels, [](unsigned char value) { return value > 170; });
  CHECK(bright > std::ssize(pixels) / 100);  // The die.
  CHECK(bright < std::ssize(pixels) / 4);
}

}  // namespace deft::test
