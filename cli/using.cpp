// eval, play, retarget and export.
#include <deft/evaluation.hpp>
#include <deft/playback.hpp>
#include <deft/services/exporter.hpp>
#include <deft/services/retargeting.hpp>
#include <deft/trained_policy.hpp>

#include "common.hpp"

namespace deft::cli {
namespace {

template <class Settings>
struct Arguments {
  Settings settings{};
  TaskFlags flags;
  std::string policy, task;

  void add_policy(CLI::App& command, const std::string& or_else = "") {
    command
        .add_option(
            "policy", policy,
            "A run folder, a policy file, or TASK or TASK:student for a shipped one" + or_else)
        ->required();
    command.add_option("--task", task, "Only this one of a student's tasks");
    flags.add_demo(command);
  }
  [[nodiscard]] TensorFile read(const Invocation& call) const {
    TensorFile file = read_policy(call.catalog, policy);
    if (!task.empty()) keep_task(file, task);
    return file;
  }
  [[nodiscard]] TrainedPolicy load(const Invocation& call) const {
    return {call.catalog, read(call), flags.settings(call.common), call.common.seed};
  }
};

}  // namespace

void add_eval(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments<EvaluationSettings>>();
  CLI::App& command =
      add_command(app, "eval", "Score a policy", [arguments](const Invocation& call) {
        const TrainedPolicy trained = arguments->load(call);
        arguments->settings.seed = call.common.seed;
        arguments->settings.progress = call.progress;
        return evaluate(trained.task(), trained.policy(), arguments->settings);
      });
  arguments->add_policy(command);
  command.add_option("--physics", arguments->settings.physics, "Default: bullet");
  command.add_option("--episodes", arguments->settings.episodes, "Default: 256");
  arguments->flags.add_condition(command);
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
  arguments->add_policy(command, "; or what retarget wrote");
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

void add_export(CLI::App& app) {
  const auto arguments = std::make_shared<Arguments<Path>>();
  CLI::App& command = add_command(
      app, "export", "Write a learnt policy as ONNX", [arguments](const Invocation& call) {
        const Json metadata =
            export_policy(call.catalog, arguments->read(call), arguments->settings,
                          arguments->flags.settings(call.common));
        int inputs = 0;
        for (const Json& field : metadata["observations"]) inputs += field["size"].get<int>();
        return Json{{"out", arguments->settings.string()},
                    {"task", metadata["task"]},
                    {"observations", inputs},
                    {"actions", metadata["actions"]}};
      });
  arguments->add_policy(command);
  command.add_option("--out", arguments->settings, "A .onnx")->type_name("FILE")->required();
}

}  // namespace deft::cli
