#include <csignal>
#include <deft/services/communicator.hpp>
#include <deft/tensor_file.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

/// On this machine, through shared memory or through TCP on loopback.
std::vector<std::string> on_two_ranks(const std::vector<std::string>& command,
                                      const std::string& transport = "sm") {
  if (!catalog().has(Communicator::kind, "mpi")) SKIP("deft was built without Open MPI");
  std::vector<std::string> all{"mpirun",
                               "--allow-run-as-root",
                               "--oversubscribe",
                               "--bind-to",
                               "none",
                               "--mca",
                               "pml",
                               "ob1",
                               "--mca",
                               "btl",
                               "self," + transport,
                               "--mca",
                               "btl_tcp_if_include",
                               "lo",
                               "-n",
                               "2"};
  all.insert(all.end(), command.begin(), command.end());
  return all;
}

double largest_difference(const TensorFile& one, const TensorFile& other) {
  double largest = 0;
  for (const auto& [name, tensor] : one.tensors) {
    const std::vector<float>& values = other.at(name, tensor.shape).values;
    for (std::size_t index = 0; index < values.size(); ++index)
      largest = std::max<double>(largest, std::abs(values[index] - tensor.values[index]));
  }
  return largest;
}

}  // namespace

TEST_CASE("two ranks learn the same weights and statistics, and PPO's are those of one process") {
  const std::string trainer = GENERATE("ppo", "dagger");
  const TemporaryFolder folder;
  const std::vector<std::string> command{
      "env", std::string("DEFT_PLUGIN_PATH=") + DEFT_TEST_PLUGINS + "/good",
      Path(DEFT_PROGRAM).replace_filename("rank"), trainer, folder.path()};
  const Process::Result result = Process(on_two_ranks(command, "tcp")).wait();
  INFO(result.err);
  REQUIRE(result.status == 0);
  CHECK((read_file(folder / "0-of-2") == read_file(folder / "1-of-2")));
  if (trainer != "ppo") return;

  REQUIRE(Process(command).wait().status == 0);
  const TensorFile joined = TensorFile::read(folder / "0-of-1", "");
  const TensorFile shared = TensorFile::read(folder / "0-of-2", "");
  CHECK(largest_difference(joined, shared) < 1e-4);  // One update moves a weight by 1e-3.
  for (const char* key : {"decisions", "optimizer_steps", "observation_count", "adaptive_rate"})
    CHECK(joined.description["ppo"][key] == shared.description["ppo"][key]);
  CHECK(joined.description["ppo"]["optimizer_steps"] == 24);
}

TEST_CASE("two ranks write one run and print one result, and one process can continue it") {
  const TemporaryFolder folder;
  const Json result =
      Process(on_two_ranks(deft_command({"train", "slider", "--steps", "102400", "--out",
                                         folder / "run", "--threads", "1", "--json"})))
          .wait()
          .json();
  CHECK(result["steps"] == 102400);
  CHECK(result.at("eval").at("score").get<double>() > -0.05);
  CHECK(run_deft({"train", "--resume", folder / "run", "--steps", "1", "--json"}).json()["steps"] ==
        102400 + 4096);

  const Process::Result refused =
      Process(on_two_ranks(deft_command({"train", "pick_up", "--demo", "cube_lift", "--trainer",
                                         "replay", "--out", folder / "other"})))
          .wait();
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, ContainsSubstring("runs in one process only"));
}

TEST_CASE("killing either rank ends the job, and leaves its checkpoint whole") {
  const std::string victim = GENERATE("0", "1");
  const TemporaryFolder folder;
  std::vector<std::string> command =
      deft_command({"train", "slider", "--minutes", "10", "--out", folder / "run", "--threads", "1",
                    "--set", "run.checkpoint_seconds=0"});
  command.insert(command.begin(),
                 {"sh", "-c", R"(echo $$ > "$0/$PMIX_RANK"; exec "$@")", folder.path()});
  Process job(on_two_ranks(command));
  const Path checkpoint = folder / "run/checkpoint.safetensors";
  wait_until([&] {
    return std::filesystem::exists(checkpoint) &&
           TensorFile::read(checkpoint, "").description.at("run").at("steps").get<double>() > 0;
  });
  kill(std::stoi(read_file(folder / victim)), SIGKILL);
  CHECK(job.wait().status != 0);
  CHECK(Process(on_two_ranks(deft_command({"train", "--resume", folder / "run", "--steps", "1"})))
            .wait()
            .status == 0);
}

}  // namespace deft::test
