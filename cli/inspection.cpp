// list, bench and check.
#include <deft/benchmark.hpp>
#include <deft/checks.hpp>
#include <deft/physics.hpp>
#include <deft/policy.hpp>
#include <deft/sensor.hpp>
#include <deft/services/capture.hpp>
#include <deft/services/student_benchmark.hpp>
#include <deft/threads.hpp>
#include <deft/trainer.hpp>

#include "common.hpp"

namespace deft::cli {
namespace {

constexpr const char* peer = "mujoco";

struct BenchArguments {
  std::string task;
  std::string recipe;
  std::string physics;
  BenchmarkSettings settings;
  TaskFlags flags;
};

/// The leading figures are those of the backend asked for, or of simd.
Json bench_task(const Invocation& call, const BenchArguments& arguments, const std::string& name) {
  std::string recipe = arguments.recipe;
  if (recipe.empty()) recipe = ships_recipe(call.catalog, name, "bench") ? "bench" : "fast";
  const Task task =
      Task::from_recipe(call.catalog, name, recipe, arguments.flags.settings(call.common));
  BenchmarkSettings settings = arguments.settings;
  settings.seed = call.common.seed;
  const std::string leader = arguments.physics.empty() ? settings.physics : arguments.physics;
  Json backends = Json::object();
  for (const std::string& physics :
       arguments.physics.empty() ? call.catalog.names(Physics::kind) : std::vector{leader}) {
    settings.physics = physics;
    try {
      const BenchmarkResult result = benchmark(task, settings);
      backends[physics] = {{"physics_steps_per_s", result.physics_steps_per_s},
                           {"env_steps_per_s", result.env_steps_per_s},
                           {"contacts_per_step", result.contacts_per_step}};
    } catch (const UnsupportedScene& error) {
      if (!arguments.physics.empty()) throw;
      call.progress.note(error.what());
    }
  }
  Json result = {{"task", name},
                 {"physics", leader},
                 {"environments", settings.environments},
                 {"threads", thread_count()},
                 {"time_step_s", task.prototype().scene().time_step()}};
  if (backends.contains(leader)) result.update(backends[leader]);
  if (backends.size() > 1) result["backends"] = backends;
  if (leader != peer && backends.contains(leader) && backends.contains(peer)) {
    for (const std::string what : {"physics", "env"}) {
      result[what + "_speedup_over_mujoco"] =
          backends[leader][what + "_steps_per_s"].get<double>() /
          backends[peer][what + "_steps_per_s"].get<double>();
    }
  }
  return result;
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
      app, "bench", "Time each backend, on one thread unless --threads says otherwise",
      [arguments](const Invocation& call) {
        const ThreadLimit limit(std::max(1, call.common.threads));
        if (arguments->task.ends_with(":student") ||
            std::filesystem::exists(Path(arguments->task) / policy_file_name)) {
          return benchmark_student(
              call.catalog, arguments->task,
              {.seed = call.common.seed, .settings = arguments->flags.settings(call.common)},
              arguments->settings.seconds);
        }
        if (!arguments->task.empty()) return bench_task(call, *arguments, arguments->task);
        Json suite;
        for (const std::string& task : call.catalog.names(Env::kind))
          suite["tasks"][task] = bench_task(call, *arguments, task);
        return suite;
      });
  command.add_option("task", arguments->task,
                     "Default: every task. Or a student: TASK:student or a run folder");
  command.add_option("--physics", arguments->physics, "Time this backend alone");
  command.add_option("--envs", arguments->settings.environments, "Environments (default: 64)");
  command.add_option("--seconds", arguments->settings.seconds, "For each backend (default: 2)")
      ->check(CLI::Range(1e-3, 3600.0).description(""));
  command.add_option("--recipe", arguments->recipe,
                     "Default: the task's bench recipe, or else fast");
  arguments->flags.add_robot(command);
  arguments->flags.add_demo(command);
}

void add_check(CLI::App& app) {
  CLI::App& check = *app.add_subcommand("check", "Check a robot or a task")->require_subcommand(1);
  const auto arguments = std::make_shared<BenchArguments>();
  const auto robot = std::make_shared<std::string>();
  arguments->recipe = "fast";
  add_command(check, "robot", "Describe a robot and check that every backend holds it still",
              [robot](const Invocation& call) {
                reject_settings(call.common.settings);
                return check_robot(call.catalog, *robot);
              })
      .add_option("name", *robot, "The robot's name")
      ->required();
  CLI::App& task = add_command(
      check, "task", "Check a task's shapes, values, seeding and resets on every backend",
      [arguments](const Invocation& call) {
        return check_task(Task::from_recipe(call.catalog, arguments->task, arguments->recipe,
                                            arguments->flags.settings(call.common)),
                          call.common.seed);
      });
  task.add_option("name", arguments->task, "The task's name")->required();
  task.add_option("--recipe", arguments->recipe, "fast (default), paper, or a JSON file");
  arguments->flags.add_robot(task);
  arguments->flags.add_demo(task);
}

}  // namespace deft::cli
