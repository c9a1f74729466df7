// list and bench.
#include <deft/benchmark.hpp>
#include <deft/network.hpp>
#include <deft/physics.hpp>
#include <deft/policy.hpp>
#include <deft/sensor.hpp>
#include <deft/services/benchmark_suite.hpp>
#include <deft/services/capture.hpp>
#include <deft/services/student_benchmark.hpp>
#include <deft/threads.hpp>
#include <deft/trainer.hpp>

#include "common.hpp"

namespace deft::cli {
namespace {

struct BenchArguments {
  std::string task;
  std::string recipe;
  std::string physics;
  std::vector<std::string> features;
  BenchmarkSettings settings;
  TaskFlags flags;
};

Json run_bench(const Invocation& call, BenchArguments& given) {
  const ThreadLimit limit(std::max(1, call.common.threads));
  const std::vector<std::string> settings = given.flags.settings(call.common);
  if (given.task.empty()) {
    reject_settings(settings);
    return call.catalog.make<BenchmarkSuite>("suite")->run(
        {std::filesystem::read_symlink("/proc/self/exe"), given.features, call.progress});
  }
  if (given.task.ends_with(":student") ||
      std::filesystem::exists(Path(given.task) / policy_file_name))
    return benchmark_student(call.catalog, given.task,
                             {.seed = call.common.seed, .settings = settings},
                             given.settings.seconds);
  given.settings.seed = call.common.seed;
  if (given.recipe.empty())
    given.recipe = ships_recipe(call.catalog, given.task, "bench") ? "bench" : "fast";
  return compare_backends(Task::from_recipe(call.catalog, given.task, given.recipe, settings),
                          given.settings, given.physics, call.progress);
}

std::string format_bench(const Json& result) {
  return result.contains("suite") ? format_benchmark_suite(result) : to_text(result);
}

}  // namespace

void add_list(CLI::App& app) {
  add_command(app, "list", "List the plugins", [](const Invocation& call) {
    reject_settings(call.common.settings);
    const Catalog& catalog = call.catalog;
    for (const std::string& problem : catalog.problems()) call.progress.note(problem);
    return Json{{"tasks", catalog.names(Env::kind)},
                {"robots", catalog.names(Robot::kind)},
                {"sensors", catalog.names(Sensor::kind)},
                {"rewards", catalog.names(Reward::kind)},
                {"networks", catalog.names(Network::kind)},
                {"policies", catalog.names(Policy::kind)},
                {"trainers", catalog.names(Trainer::kind)},
                {"physics", catalog.names(Physics::kind)},
                {"importers", catalog.names(Importer::kind)},
                {"hand_estimators", catalog.names(HandEstimator::kind)},
                {"object_trackers", catalog.names(ObjectTracker::kind)}};
  });
}

void add_bench(CLI::App& app) {
  const auto arguments = std::make_shared<BenchArguments>();
  CLI::App& command = add_command(
      app, "bench",
      "Time a task's backends or every feature, on one thread unless --threads says otherwise",
      [arguments](const Invocation& call) { return run_bench(call, *arguments); }, format_bench);
  auto* task = command.add_option(
      "task", arguments->task,
      "A task, or a student: TASK:student or a run folder. Default: the whole suite");
  command.add_option("--feature", arguments->features, "Time only these of the suite's features")
      ->excludes(task);
  command.add_option("--physics", arguments->physics, "Time this backend alone");
  command.add_option("--envs", arguments->settings.environments, "Environments (default: 64)");
  command.add_option("--seconds", arguments->settings.seconds, "For each backend (default: 2)")
      ->check(CLI::Range(1e-3, 3600.0).description(""));
  command.add_option("--recipe", arguments->recipe,
                     "Default: the task's bench recipe, or else fast");
  for (const char* name : {"--physics", "--envs", "--seconds", "--recipe"})
    command.get_option(name)->needs(task);
  arguments->flags.add_robot(command);
  arguments->flags.add_demo(command);
}

}  // namespace deft::cli
