#include <boost/crc.hpp>
#include <csignal>
#include <deft/tensor_file.hpp>
#include <thread>

#include "support/support.hpp"

namespace deft::test {
namespace {

namespace fs = std::filesystem;

Json train_slider(const Path& run, std::vector<std::string> extra = {}) {
  extra.insert(extra.begin(), {"train", "slider", "--steps", "100000", "--out", run, "--json"});
  return run_deft(extra).json();
}

std::vector<Json> logged_metrics(const Path& run) {
  std::vector<Json> lines;
  std::istringstream text(read_file(run / "metrics.jsonl"));
  for (std::string line; std::getline(text, line);) lines.push_back(Json::parse(line));
  return lines;
}

}  // namespace

TEST_CASE("train learns, fills its run folder, and gives the same policy on any number of threads",
          "[threads]") {
  const TemporaryFolder folder;
  const Json result = train_slider(folder / "run");
  CHECK(result["run"] == (folder / "run").string());
  CHECK(result.at("steps").get<double>() >= 100000);
  CHECK(result["eval"]["physics"] == "bullet");
  CHECK(result.at("eval").at("score").get<double>() > -0.05);  // Doing nothing scores -0.4.
  CHECK(read_json(folder / "run/options.json")["ppo"]["clip"] == 0.2);
  CHECK(logged_metrics(folder / "run").back().contains("reward/closeness"));

  // The saved options are a recipe that repeats the run.
  train_slider(folder / "again", {"--threads", "1", "--recipe", folder / "run/options.json"});
  const auto weights = [&](const char* run) {
    return TensorFile::read(folder / run / "policy.safetensors", "deft.policy")
        .tensors.at("actor.0.weight")
        .values;
  };
  CHECK(weights("run") == weights("again"));
}

TEST_CASE("the policy kept is the one that evaluated best") {
  const TemporaryFolder folder;
  train_slider(folder / "run",
               {"--set", "run.selections=10", "--set", "rewards.closeness=-1"});  // It gets worse.
  Json best;
  int evaluations = 0;
  for (const Json& line : logged_metrics(folder / "run")) {
    if (!line.contains("eval/score")) continue;
    if (evaluations++ == 0 ||
        line.at("eval/score").get<double>() >= best.at("eval/score").get<double>())
      best = line;
  }
  CHECK(evaluations == 10);
  CHECK(best.at("step").get<double>() < 100000);
  CHECK(TensorFile::read(folder / "run/policy.safetensors", "deft.policy")
            .description["training"]["steps"] == best["step"]);
}

TEST_CASE("TensorBoard events are checksummed records that protoc can read") {
  const TemporaryFolder folder;
  const Json result = train_slider(folder / "run");
  std::string bytes;
  for (const auto& entry : fs::directory_iterator(folder / "run")) {
    if (entry.path().filename().string().starts_with("events.out.tfevents."))
      bytes = read_file(entry);
  }
  const auto take = [&bytes](std::size_t size) {
    std::string part = bytes.substr(0, size);
    boost::crc_basic<32> crc(0x1EDC6F41, 0xFFFFFFFF, 0xFFFFFFFF, true, true);
    crc.process_bytes(part.data(), size);
    const std::uint32_t masked = ((crc.checksum() >> 15U) | (crc.checksum() << 17U)) + 0xA282EAD8U;
    REQUIRE(std::memcmp(&masked, &bytes.at(size), 4) == 0);
    bytes.erase(0, size + 4);
    return part;
  };
  std::vector<std::string> records;
  while (!bytes.empty()) {
    std::uint64_t length = 0;
    std::memcpy(&length, take(8).data(), 8);
    records.push_back(take(length));
  }
  REQUIRE(records.size() > 1);
  CHECK_THAT(records[0], ContainsSubstring("brain.Event:2"));
  write_file(folder / "event", records.back());
  CHECK_THAT(
      Process({"sh", "-c", R"(protoc --decode_raw < "$0")", folder / "event"}).wait().out,
      ContainsSubstring("2: " + result["steps"].dump()) && ContainsSubstring("1: \"eval/score\""));
}

TEST_CASE("an existing run folder is never overwritten, and bad options make none") {
  const TemporaryFolder folder;
  write_file(folder / "notes.txt", "mine");
  const Process::Result taken =
      run_deft({"train", "slider", "--steps", "1", "--out", folder.path()});
  CHECK(taken.status == 2);
  CHECK_THAT(taken.err, ContainsSubstring("already exists"));
  CHECK(run_deft({"train", "slider", "--set", "ppo.epoch=1", "--out", folder / "run"}).status == 2);
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a run stopped by a signal exits with 128 plus its number, and can be resumed") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGKILL);
  const TemporaryFolder folder;
  Process training(deft_command({"train", "slider", "--minutes", "10", "--out", folder / "run",
                                 "--set", "run.checkpoint_seconds=0", "--json"}));
  wait_until([&] { return fs::exists(folder / "run/checkpoint.safetensors"); });
  const Process::Result rival = run_deft({"train", "--resume", folder / "run"});
  training.signal(signal);
  const Process::Result stopped = training.wait();
  CHECK(rival.status == 2);
  CHECK_THAT(rival.err, ContainsSubstring("another process"));
  const std::int64_t steps =
      TensorFile::read(folder / "run/checkpoint.safetensors", "deft.checkpoint")
          .description["run"]["steps"];
  CHECK(stopped.status == 128 + signal);
  if (signal != SIGKILL) {
    CHECK(Json::parse(stopped.out).at("interrupted") == true);
    CHECK(Json::parse(stopped.out).at("steps") == steps);
  }
  CHECK(run_deft({"eval", folder / "run", "--episodes", "2"}).status == 0);

  CHECK(run_deft({"train", "--resume", folder / "run", "--steps", "8192", "--json"})
            .json()["steps"] == steps + 8192);
  const std::vector<Json> lines = logged_metrics(folder / "run");
  CHECK(std::ranges::is_sorted(lines, {},
                               [](const Json& line) { return line["step"].get<std::int64_t>(); }));
  CHECK(run_deft({"train", "die_reorientation", "--resume", folder / "run"}).status == 2);
}

TEST_CASE("a scene that simd cannot represent trains on Bullet, and says so") {
  const TemporaryFolder folder;
  const Process::Result result =
      run_deft({"train", "slider", "--steps", "1", "--set", "objects=2", "--out", folder / "run"});
  CHECK(result.status == 0);
  CHECK_THAT(result.err, ContainsSubstring("more than one free object; training on bullet"));
}

TEST_CASE("the paper recipe runs, and its reward rises") {
  const TemporaryFolder folder;
  std::ignore = run_deft({"train",    "die_reorientation",
                          "--recipe", "paper",
                          "--steps",  "400000",
                          "--set",    "ppo.actor=[64]",
                          "--set",    "ppo.critic=[64]",
                          "--out",    folder / "run",
                          "--set",    "ppo.environments=128",
                          "--set",    "ppo.minibatch=1024",
                          "--set",    "run.closing_episodes=1",
                          "--set",    "run.selection_episodes=1",
                          "--json"})
                    .json();
  const std::vector<Json> lines = logged_metrics(folder / "run");
  const auto mean_reward = [](std::span<const Json> part) {
    double sum = 0;
    for (const Json& line : part) sum += line["reward"].get<double>();
    return sum / static_cast<double>(part.size());
  };
  REQUIRE(lines.size() >= 3);
  CHECK(mean_reward(std::span(lines).last(lines.size() / 3)) >
        mean_reward(std::span(lines).first(lines.size() / 3)));
}

TEST_CASE("a kill at any moment leaves a checkpoint that resumes, and nothing half-written stays") {
  const TemporaryFolder folder;
  train_slider(folder / "run", {"--set", "run.checkpoint_seconds=0"});
  const Path checkpoint = folder / "run/checkpoint.safetensors";
  const auto saved_steps = [&] {
    return TensorFile::read(checkpoint, "deft.checkpoint")
        .description["run"]["steps"]
        .get<std::int64_t>();
  };
  Random random(1);
  for (int round = 0; round < 6; ++round) {
    const std::int64_t before = saved_steps();
    Process training(deft_command({"train", "--resume", folder / "run", "--minutes", "10"}));
    wait_until([&] { return saved_steps() > before; });
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(30'000)));
    training.signal(SIGKILL);
    training.wait();
    CHECK(saved_steps() > before);
  }
  write_file(folder / "run/checkpoint.safetensors.1-1.partial", "half");
  CHECK(run_deft({"train", "--resume", folder / "run", "--steps", "1"}).status == 0);
  for (const auto& entry : fs::directory_iterator(folder / "run"))
    CHECK(entry.path().extension() != ".partial");
}

TEST_CASE("a run that finds no room fails, says so, and leaves its last checkpoint whole") {
  const TemporaryFolder folder;
  const Json first = train_slider(folder / "run");
  const std::string checkpoint = read_file(folder / "run/checkpoint.safetensors");
  // No file may grow past half a checkpoint.
  std::vector<std::string> limited{"sh", "-c", R"(trap "" XFSZ; ulimit -f "$0"; exec "$@")",
                                   std::to_string(checkpoint.size() / 1024)};
  for (const std::string& word :
       deft_command({"train", "--resume", folder / "run", "--steps", "1"}))
    limited.push_back(word);
  const Process::Result result = Process(limited).wait();
  CHECK(result.status == 1);
  CHECK_THAT(result.err,
             ContainsSubstring("cannot write") && ContainsSubstring("checkpoint.safetensors"));
  CHECK((read_file(folder / "run/checkpoint.safetensors") == checkpoint));
  CHECK(run_deft({"train", "--resume", folder / "run", "--steps", "1", "--json"}).json()["steps"] ==
        first["steps"].get<int>() + 4096);
}

}  // namespace deft::test
