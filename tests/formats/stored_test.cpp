// Folder N holds files that deft wrote in version N of each format. They are never written again:
// every later release must open them as they are.
#include <clocale>
#include <deft/services/demo.hpp>
#include <deft/services/retargeting.hpp>
#include <deft/trained_policy.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

Path stored(const std::string& name) { return Path(DEFT_SOURCE "/tests/formats/1") / name; }

}  // namespace

TEST_CASE("stored policies give the actions that they gave") {
  const Json expected = read_json(stored("actions.json"));
  for (const auto& [name, values] : expected.items()) {
    CAPTURE(name);
    const TrainedPolicy trained(catalog(), read_policy(catalog(), stored(name)));
    Matrix observations(1, trained.task().actor().size());
    for (int index = 0; float& value : observations.row(0))
      value = 0.1F * std::sin(static_cast<float>(index++));
    Matrix actions(1, trained.task().action_size());
    trained.policy().act(observations, actions);
    for (int index = 0; const double value : values)
      CHECK(actions(0, index++) == near(value, 1e-5));
  }
  CHECK(expected.size() == 2);
}

TEST_CASE("stored checkpoints resume where they stopped") {
  const auto [name, command] = GENERATE(table<std::string, std::string>(
      {{"ppo", "train"}, {"maniptrans", "train"}, {"dagger", "distill"}}));
  const TemporaryFolder folder;
  const Path file = folder / "checkpoint.safetensors";
  std::filesystem::copy_file(stored("tensors.checkpoint_" + name + ".safetensors"), file);
  const std::string section = name == "dagger" ? "dagger" : "ppo";
  const Json before = TensorFile::read(file, "").description;
  CHECK(run_deft({command, "--resume", folder.path(), "--steps", "1", "--json"})
            .json()
            .at("steps")
            .get<double>() > before.at("run").at("steps").get<double>());
  const Json after = TensorFile::read(file, "").description;
  CHECK(before.at(section).at("optimizer_steps").get<double>() > 0);
  for (const char* count : {"optimizer_steps", "observation_count"})
    CHECK(after.at(section).at(count).get<double>() > before.at(section).at(count).get<double>());
}

TEST_CASE("a stored run that is resumed comes to keep its teacher") {
  const TemporaryFolder folder;
  std::filesystem::copy_file(stored("tensors.checkpoint_dagger.safetensors"),
                             folder / "checkpoint.safetensors");
  std::filesystem::copy_file(stored("tensors.student.safetensors"), folder / policy_file_name);
  const Json result =
      run_deft({"distill", "--resume", folder.path(), "--steps", "1", "--json"}).json();
  CHECK(result.at("eval").at("protocol_changes") == Json::object());
  const std::string teacher = read_json(folder / "options.json").at("dagger").at("teachers").at(0);
  CHECK((read_file(folder / teacher) == read_file(read_policy(catalog(), "pick_up").source)));
}

TEST_CASE("a stored reference plays, and a stored table continues") {
  const TemporaryFolder folder;
  CHECK(play_reference(catalog(), stored("tensors.reference.safetensors"),
                       {.film = {folder / "a.png", 64}})
            .at("seconds")
            .get<double>() > 1);
  std::filesystem::copy(stored("table"), folder / "table",
                        std::filesystem::copy_options::recursive);
  const Json table = run_deft({"table", "dice", "--episodes", "1", "--threads", "1", "--out",
                               folder / "table", "--json"})
                         .json();
  CHECK(table["rows"]["nominal"] == read_json(stored("table/nominal/eval.json")));
  CHECK(table["rows"]["adverse"]["condition"] == "adverse");
  CHECK_THAT(read_file(folder / "table/table.md"), ContainsSubstring("| `robust` | "));
}

TEST_CASE("stored text formats keep their meaning, under a decimal-comma locale too") {
  struct Comma : std::numpunct<char> {
    [[nodiscard]] char do_decimal_point() const override { return ','; }
  };
  const bool comma = GENERATE(false, true);
  const std::locale before = std::locale::global(
      comma ? std::locale(std::locale::classic(), new Comma) : std::locale::classic());
  if (comma) std::ignore = std::setlocale(LC_ALL, "de_DE.UTF-8");  // Where the machine has it.
  const Demo demo = load_demos(catalog(), {stored("demo.frames.json")}).front();
  const Task task =
      Task::from_recipe(catalog(), "die_reorientation", stored("options.json"), {"smoothing=0.25"});
  const auto robot = catalog().make<Robot>(stored("robot.json"));
  const TemporaryFolder folder;
  write_json(folder / "again.json", task.options().json());
  std::locale::global(before);

  CHECK(demo.frames.back().object.position.z() - demo.frames.front().object.position.z() > 0.1F);
  CHECK(read_json(folder / "again.json")["smoothing"] == 0.25);
  CHECK(read_json(folder / "again.json")["rewards"]["position"] == -0.2);
  CHECK(robot->mass() == near(0.42, 1e-3));
  CHECK(robot->hands.at(0).fingers.size() == 3);
}

}  // namespace deft::test
