// A run folder holds all that is needed to use, continue and repeat the run.
#include <deft/services/demo.hpp>
#include <deft/trained_policy.hpp>

#include "support/students.hpp"

namespace deft::test {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words briefly(Words arguments) {
  arguments.insert(arguments.end(),
                   {"--set", "ppo.environments=16", "--set", "run.selection_episodes=1", "--set",
                    "run.closing_episodes=1", "--json"});
  return arguments;
}

/// Runs deft from a shell, where "$@" stands for the command and "$0" for `value`.
Process::Result run_in_shell(const std::string& script, const std::string& value,
                             const Words& arguments) {
  Words command{"sh", "-c", script, value};
  for (const std::string& word : deft_command(arguments)) command.push_back(word);
  return Process(command).wait();
}

Process::Result run_from(const Path& folder, const Words& arguments) {
  return run_in_shell(R"(cd "$0" && exec "$@")", folder, arguments);
}

/// The shipped cup under a name of the test's choice, with its mesh beside its folder.
void write_cup_demo(const Path& folder) {
  const Path shipped = find_demos(catalog(), "cup_lift").front();
  Json demo = read_json(shipped);
  demo.erase("name");
  make_folder(folder);
  write_json(folder / "demo.json", demo);
  fs::copy_file(shipped.parent_path() / "../cup.obj", folder / "../cup.obj");
}

Json score_of(const Path& policy, const Path& from) {
  return run_from(from, {"eval", policy, "--physics", "simd", "--episodes", "2", "--json"}).json();
}

}  // namespace

TEST_CASE("a run works and repeats after it has moved and its demo, mesh and teacher are gone") {
  const TemporaryFolder folder;
  // The recipe names its demo from its own folder, and by the name of a shipped cube.
  write_cup_demo(folder / "own/cube_lift");
  write_json(folder / "own/recipe.json", {{"demos", {"cube_lift"}}});
  REQUIRE(run_from(folder.path(), briefly({"train", "pick_up", "--recipe", "own/recipe.json",
                                           "--seed", "7", "--steps", "1024", "--out", "run"}))
              .status == 0);
  const auto object_is_cup = [](const Path& policy) {
    const TrainedPolicy trained(catalog(), read_policy(catalog(), policy));
    return trained.task().prototype().scene().objects.at(1).solid != nullptr;
  };
  CHECK(object_is_cup(folder / "run"));
  const Json before = score_of("run", folder.path());
  REQUIRE(
      distill_briefly(folder / "student", {folder / "run", "--steps", "64", "--set",
                                           "dagger.environments=16", "--set", "dagger.rollout=64"})
          .status == 0);

  // A policy file on its own may use the originals, but not once they have changed.
  fs::copy_file(folder / "run/policy.safetensors", folder / "alone.safetensors");
  CHECK(object_is_cup(folder / "alone.safetensors"));
  write_file(folder / "own/cup.obj", read_file(folder / "own/cup.obj") + "v 0 0 0\n");
  CHECK_THAT(refusal([&] { object_is_cup(folder / "alone.safetensors"); }),
             ContainsSubstring("inputs/"));

  fs::remove_all(folder / "own");
  make_folder(folder / "elsewhere");
  fs::rename(folder / "run", folder / "elsewhere/moved");
  CHECK(score_of(folder / "elsewhere/moved", "/") == before);
  for (const auto& [command, run] :
       {std::pair{"train", "elsewhere/moved"}, {"distill", "student"}}) {
    CAPTURE(command);
    const Path again = folder / (std::string(command) + "_again");
    std::ignore =
        run_deft({command, "--recipe", folder / run / "options.json", "--out", again, "--json"})
            .json();
    CHECK((read_file(again / "policy.safetensors") ==
           read_file(folder / run / "policy.safetensors")));
    std::ignore = run_deft({command, "--resume", folder / run, "--steps", "1", "--json"}).json();
    fs::remove_all(folder / run);
    CHECK(object_is_cup(again));
  }
}

TEST_CASE("a run keeps its robot's URDF, meshes and gains") {
  const TemporaryFolder folder;
  make_folder(folder / "own/urdf");
  make_folder(folder / "own/parts & pieces");
  std::string palm;
  const TriangleMesh box = box_mesh({80, 60, 20});
  for (const Vec3& at : box.vertices)
    palm += "v " + std::to_string(at.x()) + " " + std::to_string(at.y()) + " " +
            std::to_string(at.z()) + "\n";
  for (const auto& [a, b, c] : box.triangles)
    palm += "f " + std::to_string(a + 1) + " " + std::to_string(b + 1) + " " +
            std::to_string(c + 1) + "\n";
  write_file(folder / "own/parts & pieces/palm.obj", palm);
  std::string urdf = read_file(DEFT_SOURCE "/tests/formats/1/urdf.urdf");
  const std::string shape = R"(<box size="0.08 0.06 0.02"/>)";
  urdf.replace(
      urdf.find(shape), shape.size(),
      R"(<mesh filename="package://own/parts &amp; pieces/palm.obj" scale="0.001 0.001 0.001"/>)");
  write_file(folder / "own/urdf/hand.urdf", urdf);
  write_json(folder / "own/hand.json", {{"urdf", "urdf/hand.urdf"}, {"friction", 0.7}});
  const Path robot = folder / GENERATE("own/hand.json", "own/urdf/hand.urdf");

  std::ignore = run_deft(briefly({"train", "die_reorientation", "--robot", robot, "--steps", "1024",
                                  "--out", folder / "run"}))
                    .json();
  const Json before = score_of(folder / "run", "/");
  const Robot original = *catalog().make<Robot>(robot);
  const Json gains = read_json(folder / "run/options.json").at("run").at("gains");
  CHECK(gains.at(original.joints[original.actuators[0].joint].name).at(0) ==
        original.actuators[0].kp);
  fs::remove_all(folder / "own");
  fs::rename(folder / "run", folder / "moved");
  CHECK(score_of(folder / "moved", "/") == before);
  std::ignore = run_deft({"train", "--recipe", folder / "moved/options.json", "--out",
                          folder / "again", "--json"})
                    .json();
  CHECK((read_file(folder / "again/policy.safetensors") ==
         read_file(folder / "moved/policy.safetensors")));
}

TEST_CASE("a run that is resumed with another demo chooses and reports its policy on that one") {
  const TemporaryFolder folder;
  const Path run = folder / "run";
  Json harder = read_json(find_demos(catalog(), "cube_lift").front());
  harder.update({{"name", "anvil"}, {"mass", 30}});
  write_json(folder / "demo.json", harder);
  std::ignore =
      run_deft(briefly({"train", "pick_up", "--demo", "cube_lift", "--steps", "512", "--out", run}))
          .json();
  TensorFile checkpoint = TensorFile::read(run / "checkpoint.safetensors", "");
  checkpoint.description["run"]["best_score"] = 1;
  checkpoint.write(run / "checkpoint.safetensors");

  const std::string options = read_file(run / "options.json");
  const Process::Result unfunded =
      run_deft({"train", "--resume", run, "--demo", folder / "demo.json"});
  CHECK(unfunded.status == 2);
  CHECK_THAT(unfunded.err, ContainsSubstring("budget is spent"));
  CHECK(read_file(run / "options.json") == options);

  const Json result = run_deft({"train", "--resume", run, "--demo", folder / "demo.json", "--steps",
                                "512", "--json"})
                          .json();
  CHECK(result.at("eval").at("per_demo").size() == 1);
  CHECK(result.at("eval").at("per_demo").at("anvil").at("success_rate") == 0);
  CHECK(read_policy(catalog(), run).description.at("training").at("steps") == 1024);
}

TEST_CASE("a run whose first checkpoint failed can be started again in the same folder") {
  const TemporaryFolder folder;
  const Words command{"train", "slider", "--steps", "1", "--out", folder / "run"};
  // The policy fits in this many blocks, and the checkpoint does not.
  const Process::Result failed =
      run_in_shell(R"(trap "" XFSZ; ulimit -f "$0"; exec "$@")", "128", command);
  REQUIRE(failed.status == 1);
  CHECK_THAT(run_deft({"train", "--resume", folder / "run"}).err,
             ContainsSubstring("before its first checkpoint"));
  CHECK(run_deft(command).status == 0);
  fs::remove(folder / "run/checkpoint.safetensors");
  CHECK_THAT(run_deft(command).err, ContainsSubstring("already exists"));
}

TEST_CASE("training goes on when stderr is closed, full or no longer read") {
  const std::string script =
      GENERATE(R"("$@" 2>&-)", R"("$@" 2>/dev/full)", R"({ "$@" 2>&1 >&3 | true; } 3>&1)");
  const TemporaryFolder folder;
  CHECK(run_in_shell(script, "sh",
                     {"train", "slider", "--steps", "1", "--out", folder / "run", "--json"})
            .json()
            .at("steps") == 4096);
  CHECK(read_file(folder / "run/metrics.jsonl").starts_with(R"({"step":4096)"));
}

TEST_CASE("a run too large for the memory is refused with what it would need") {
  if (sanitized) SKIP("sanitizers cannot run under a limit on memory");
  const std::string setting =
      GENERATE("ppo.environments=1048576", "ppo.actor=[4096,4096,4096,4096,4096]",
               "ppo.critic=[4096,4096,4096,4096,4096,4096,4096,4096,4096,4096,4096,4096,4096,4096,"
               "4096,4096]");
  const TemporaryFolder folder;
  const Process::Result result = run_in_shell(
      R"(ulimit -d "$0"; exec "$@")", "3000000",
      {"train", "die_reorientation", "--threads", "1", "--set", setting, "--out", folder / "run"});
  CHECK(result.status == 2);
  CHECK_THAT(result.err, ContainsSubstring("GB of memory"));
  CHECK_FALSE(fs::exists(folder / "run"));
}

}  // namespace deft::test
