#include <fmt/format.h>

#include <deft/evaluation.hpp>
#include <deft/threads.hpp>
#include <mutex>
#include <nlohmann/json.hpp>

#include "seeds.hpp"

namespace deft {
namespace {

constexpr int wave_size = 512;  // Environments alive at once; it bounds memory.

Json report(const Batch& batch, int row, bool faulted) {
  const Env& env = batch.env(row);
  Json episode = {
      {"score", faulted ? 0 : env.score()},
      {"seconds", batch.episode_steps(row) * static_cast<double>(env.scene().control_period)},
      {"faulted", faulted}};
  env.report(episode);
  return episode;
}

/// Fills in the reports of `count` episodes from `first` on.
void play_wave(const Task& task, const Policy& policy, const EvaluationSettings& settings,
               int first, int count, std::vector<Json>& reports) {
  Batch batch(task, {settings.physics, count, stream_seed(settings.seed, Stream::evaluation),
                     settings.first_episode + first});
  const auto report_of = [&](int row) -> Json& {
    return reports[batch.environment(row) - settings.first_episode];
  };
  const auto playing = [&](int row) { return report_of(row).is_null(); };
  batch.watch([&](int row, Outcome outcome, bool faulted) {
    if (!playing(row)) return;
    if (settings.on_step && !faulted) settings.on_step(batch, row);
    if (outcome != Outcome::running) report_of(row) = report(batch, row, faulted);
    if (batch.episode_steps(row) > max_episode_steps) {
      throw std::runtime_error(fmt::format("task '{}': an episode did not end in {} steps",
                                           task.name(), max_episode_steps));
    }
  });

  std::mutex progress_lock;
  int done = first;
  parallel_for(static_cast<int>(batch.blocks().size()), [&](int block) {
    const auto [first_row, rows] = batch.blocks()[block];
    Matrix actions(rows, task.action_size());
    for (int row = first_row; row < first_row + rows; ++row) {
      while (playing(row)) {
        policy.act(batch.observations().block(first_row, 0, rows, task.actor().size()), actions);
        batch.step(block, actions);
      }
    }
    const std::scoped_lock lock(progress_lock);
    done += rows;
    settings.progress.update("evaluating on " + settings.physics,
                             done / static_cast<double>(reports.size()));
  });
  for (const Fault& fault : batch.take_totals().faults) settings.progress.note(fault.message());
}

/// Where the scenes do not divide the episodes, those of a scene that has one fewer count for more.
void weigh_by_scene(std::vector<Json>& reports, int scenes) {
  const int count = static_cast<int>(reports.size());
  const int most = (count + scenes - 1) / scenes;
  for (int index = 0; index < count; ++index) {
    const int own = count / scenes + (index % scenes < count % scenes ? 1 : 0);
    reports[index]["weight"] = static_cast<double>(most) / own;
  }
}

}  // namespace

Json evaluate(const Task& task, const Policy& policy, const EvaluationSettings& settings) {
  if (settings.episodes < 1 || settings.episodes > max_episodes) {
    throw InputError(fmt::format("the number of episodes must be from 1 to {}, not {}",
                                 max_episodes, settings.episodes));
  }
  const int scenes = task.prototype().scene_count();
  const int episodes = std::max(settings.episodes, settings.every_scene ? scenes : 1);
  if (episodes > settings.episodes)
    settings.progress.note(
        fmt::format("playing {} episodes, so that every scene has one", episodes));
  std::vector<Json> reports(episodes);
  for (int first = 0; first < episodes; first += wave_size)
    play_wave(task, policy, settings, first, std::min(wave_size, episodes - first), reports);
  weigh_by_scene(reports, scenes);
  double score = 0;
  double weight = 0;
  int faults = 0;
  for (const Json& episode : reports) {
    score += episode.at("weight").get<double>() * episode.at("score").get<double>();
    weight += episode.at("weight").get<double>();
    faults += episode.at("faulted") ? 1 : 0;
  }
  Json summary = {{"task", task.name()},     {"physics", settings.physics},
                  {"episodes", episodes},    {"protocol_changes", task.protocol().changes()},
                  {"score", score / weight}, {"faults", faults}};
  task.prototype().summarize(reports, summary);
  return summary;
}

}  // namespace deft
