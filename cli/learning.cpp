// train, eval, play, retarget and table.
#include <deft/evaluation.hpp>
#include <deft/playback.hpp>
#include <deft/services/retargeting.hpp>
#include <deft/table.hpp>
#include <deft/trained_policy.hpp>
#include <deft/training.hpp>

#include "common.hpp"

namespace deft::cli {
namespace {

constexpr const char* policy_help =
    "A run folder, a policy file, or a task's name for the policy shipped with it";

template <class Settings>
struct Arguments {
  Settings settings{};
  TaskFlags flags;
  std::string policy;

  [[nodiscard]] TrainedPolicy load(const Invocation& call) const {
    return {call.catalog, read_policy(call.catalog, policy), flags.settings(call.common)};
  }
};

}  // namespace

void add_train(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments<TrainingSettings>>();
  CLI::App& command = add_command(
      app, "train", "Train a policy and score it on Bullet", [arguments](const Invocation& call) {
        TrainingSettings& settings = arguments->settings;
        if (settings.task.empty() && settings.resume.empty())
          throw InputError("name a task to train (see `deft list`), or a run to --resume");
        settings.settings = arguments->flags.settings(call.common);
        settings.seed = call.common.seed;
        settings.progress = call.progress;
        settings.stop = stop_on_interrupt();
        const TrainingResult result = train(call.catalog, settings);
        if (result.interrupted)
          call.progress.note("stopped and saved; continue with: deft train --resume " +
                             result.run.string());
        return Json{{"run", result.run.string()},
                    {"steps", result.steps},
                    {"seconds", result.seconds},
                    {"interrupted", result.interrupted},
                    {"eval", result.evaluation}};
      });
  TrainingSettings& settings = arguments->settings;
  command.add_option("task", settings.task, "The task's name");
  arguments->flags.add_robot(command);
  arguments->flags.add_demo(command);
  auto* recipe =
      command.add_option("--recipe", settings.recipe, "fast (default), paper, or a JSON file");
  auto* trainer = command.add_option("--trainer", settings.trainer,
                                     "ppo (default), or a baseline: replay, dapg or maniptrans");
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
  command.add_option("--resume", settings.resume, "Continue this run")
      ->type_name("RUN")
      ->excludes(recipe, trainer);
}

void add_eval(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments<EvaluationSettings>>();
  CLI::App& command =
      add_command(app, "eval", "Score a policy", [arguments](const Invocation& call) {
        const TrainedPolicy trained = arguments->load(call);
        arguments->settings.seed = call.common.seed;
        arguments->settings.progress = call.progress;
        return evaluate(trained.task(), trained.policy(), arguments->settings);
      });
  command.add_option("policy", arguments->policy, policy_help)->required();
  command.add_option("--physics", arguments->settings.physics, "Default: bullet");
  command.add_option("--episodes", arguments->settings.episodes, "Default: 256");
  arguments->flags.add_condition(command);
  arguments->flags.add_demo(command);
}

void add_play(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments<PlaybackSettings>>();
  CLI::App& command = add_command(
      app, "play", "Render an episode, without a display", [arguments](const Invocation& call) {
        PlaybackSettings& settings = arguments->settings;
        if (settings.film.out.empty() && settings.forces.empty() && settings.plot.empty())
          throw InputError("say what to write: --out, --forces or --plot");
        settings.seed = call.common.seed;
        settings.progress = call.progress;
        if (is_reference(arguments->policy)) {
          reject_settings(arguments->flags.settings(call.common));
          return play_reference(call.catalog, arguments->policy, settings);
        }
        const TrainedPolicy trained = arguments->load(call);
        return play(trained.task(), trained.policy(), settings);
      });
  PlaybackSettings& settings = arguments->settings;
  command
      .add_option("policy", arguments->policy,
                  std::string(policy_help) + "; or what retarget wrote")
      ->required();
  command.add_option("--out", settings.film.out, "A .mp4, a .gif, or a .png of six moments")
      ->type_name("FILE");
  command.add_option("--forces", settings.forces, "A .csv of the fingertip forces")
      ->type_name("FILE");
  command.add_option("--plot", settings.plot, "A .svg plot of them")->type_name("FILE");
  command.add_option("--physics", settings.physics, "Default: bullet");
  command.add_option("--episode", settings.episode, "Which of eval's episodes, from 0")
      ->check(CLI::Range(0, max_episodes));
  command.add_option("--seconds", settings.seconds, "Show at most this much of the episode")
      ->check(CLI::Range(1e-3, 1e6).description(""));
  command.add_option("--speed", settings.film.speed, "0.5 is slow motion (default: 1)");
  command.add_option("--width", settings.film.width, "In pixels (default: 640)");
  arguments->flags.add_condition(command);
  arguments->flags.add_demo(command);
}

void add_retarget(CLI::App& app) {
  const auto settings = std::make_shared<RetargetSettings>();
  CLI::App& command = add_command(app, "retarget", "Turn a human demo into a reference for a robot",
                                  [settings](const Invocation& call) {
                                    settings->settings = call.common.settings;
                                    settings->seed = call.common.seed;
                                    settings->progress = call.progress;
                                    return retarget(call.catalog, *settings);
                                  });
  command.add_option("demo", settings->demo, "A folder with a demo.json, or a shipped demo's name")
      ->required();
  command.add_option("--robot", settings->robot,
                     "Default: fr3_sharpa, or fr3_sharpa_left for a left hand");
  command.add_option("--augment", settings->augment,
                     "Also write this many shifted and turned copies");
  command.add_option("--out", settings->out, "A new folder")->type_name("DIR")->required();
}

void add_table(CLI::App& app) {
  const auto settings = std::make_shared<TableSettings>();
  const auto run = [settings](const Invocation& call) {
    settings->settings = call.common.settings;
    settings->seed = call.common.seed;
    settings->progress = call.progress;
    settings->stop = stop_on_interrupt();
    Json table = make_dexx_table(call.catalog, *settings);
    if (table["interrupted"])
      call.progress.note("stopped and saved; the same command continues it");
    return table;
  };
  CLI::App& command = add_command(app, "table", "Train and score a paper's table, cell by cell",
                                  run, format_dexx_table);
  command.add_option("name", "dexx: Dex-X's Table 1")->required()->check(CLI::IsMember({"dexx"}));
  command.add_option("--minutes", settings->minutes, "Of learning, for each cell (default: 3)")
      ->check(CLI::Range(1e-6, 1e7).description(""));
  command.add_option("--episodes", settings->episodes, "For each cell (default: 256)");
  command.add_option("--task", settings->tasks, "Make only these rows");
  command
      .add_option("--out", settings->out,
                  "A new folder, or a table to continue (default: runs/dexx-MINUTES)")
      ->type_name("DIR");
}

}  // namespace deft::cli
