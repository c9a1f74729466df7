// train, distill and table.
#include <deft/distillation.hpp>
#include <deft/evaluation.hpp>
#include <deft/table.hpp>

#include "common.hpp"

namespace deft::cli {
namespace {

struct RunArguments {
  TrainingSettings settings;
  TaskFlags flags;
  std::vector<std::string> teachers;

  /// Returns --resume, which excludes the options that a run cannot change.
  CLI::Option* add_options(CLI::App& command) {
    flags.add_demo(command);
    auto* recipe =
        command.add_option("--recipe", settings.recipe,
                           "fast (default), paper, or a JSON file such as a run's options.json");
    command.add_option("--physics", settings.physics, "Backend to train on (default: simd)");
    auto* minutes =
        command.add_option("--minutes", settings.minutes, "Wall time of learning (default: 5)")
            ->check(CLI::Range(1e-6, 1e7).description(""));
    command.add_option("--steps", settings.steps, "Decisions to learn from, over all environments")
        ->check(CLI::Range(std::int64_t{1}, std::int64_t{1} << 60).description(""))
        ->excludes(minutes);
    command.add_option("--device", settings.device, "Where the learner runs (default: cpu)")
        ->check(CLI::IsMember({"cpu", "cuda"}));
    command.add_option("--out", settings.out, "A new folder for the run (default: runs/TASK-N)")
        ->type_name("RUN");
    return command.add_option("--resume", settings.resume, "Continue this run")
        ->type_name("RUN")
        ->excludes(recipe);
  }

  template <class Run>
  Json run(const Invocation& call, const std::string& command, Run learn) {
    settings.settings = flags.settings(call.common);
    if (call.common.seed_given) settings.seed = call.common.seed;
    settings.progress = call.progress;
    const auto ranks = join_ranks(call.catalog);
    settings.ranks = ranks.get();
    settings.stop = stop_on_interrupt();
    const TrainingResult result = learn();
    if (!ranks->leads()) return {};
    if (result.interrupted)
      call.progress.note("stopped and saved; continue with: deft " + command + " --resume " +
                         result.run.string());
    return {{"run", result.run.string()},
            {"steps", result.steps},
            {"seconds", result.seconds},
            {"interrupted", result.interrupted},
            {"eval", result.evaluation}};
  }
};

struct TableKind {
  Json (*make)(const Catalog&, const TableSettings&);
  std::string (*format)(const Json&);
};

TableKind table_kind(const std::string& name) {
  if (name == "dice") return {make_dice_table, format_dice_table};
  if (name == "dexx") return {make_dexx_table, format_dexx_table};
  return {make_ablation_table, format_ablation_table};
}

std::string format_table(const Json& table) { return table_kind(table["table"]).format(table); }

}  // namespace

void add_train(CLI::App& app) {
  const auto given = std::make_shared<RunArguments>();
  CLI::App& command = add_command(
      app, "train", "Train a policy and score it on Bullet", [given](const Invocation& call) {
        return given->run(call, "train", [&] { return train(call.catalog, given->settings); });
      });
  command.add_option("task", given->settings.task, "The task's name");
  given->flags.add_robot(command);
  auto* trainer =
      command.add_option("--trainer", given->settings.trainer,
                         "ppo (default), or a baseline: untrained, replay, dapg or maniptrans");
  given->add_options(command)->excludes(trainer);
}

void add_distill(CLI::App& app) {
  const auto given = std::make_shared<RunArguments>();
  CLI::App& command = add_command(
      app, "distill", "Train a student that needs only a robot's own senses",
      [given](const Invocation& call) {
        return given->run(call, "distill",
                          [&] { return distill(call.catalog, given->teachers, given->settings); });
      });
  command.add_option("teacher", given->teachers,
                     "Run folders, policy files, or tasks for the shipped ones");
  given->add_options(command);
}

void add_table(CLI::App& app) {
  const auto settings = std::make_shared<TableSettings>();
  const auto name = std::make_shared<std::string>();
  const auto run = [settings, name](const Invocation& call) {
    settings->settings = call.common.settings;
    settings->seed = call.common.seed;
    settings->progress = call.progress;
    settings->stop = stop_on_interrupt();
    Json table = table_kind(*name).make(call.catalog, *settings);
    if (table["interrupted"])
      call.progress.note("stopped and saved; the same command continues it");
    return table;
  };
  CLI::App& command =
      add_command(app, "table", "Train and score a paper's table, cell by cell", run, format_table);
  command
      .add_option(
          "name", *name,
          "dice: DICE's; dexx: Dex-X's Table 1; ablations: its student's senses and unseen objects")
      ->required()
      ->check(CLI::IsMember({"dice", "dexx", "ablations"}));
  command
      .add_option(
          "--minutes", settings->minutes,
          "Of learning, for each cell (default: dexx 3; ablations 5; dice uses the shipped policy)")
      ->check(CLI::Range(1e-6, 1e7).description(""));
  command.add_option("--episodes", settings->episodes, "For each cell (default: 256; dice 1000)")
      ->check(CLI::Range(1, max_episodes).description(""));
  command.add_option("--row,--task", settings->rows, "Make only these rows");
  command
      .add_option("--out", settings->out,
                  "A new folder, or a table to continue (default: runs/NAME-MINUTES)")
      ->type_name("DIR");
}

}  // namespace deft::cli
