#include "metrics.hpp"

#include <deft/statistics.hpp>
#include <nlohmann/json.hpp>

#include "die.hpp"

namespace deft::die {

void report(const std::vector<Completion>& completed, int open_face, bool dropped,
            double control_period, Json& episode) {
  episode["dropped"] = dropped || episode["faulted"];
  episode["open_face"] = open_face;
  Json& commands = episode["commands"] = Json::array();
  for (const auto [face, steps] : completed)
    commands.push_back({{"face", face}, {"seconds", steps * control_period}});
}

void summarize(const std::vector<Json>& episodes, Json& summary) {
  std::vector<double> counts;
  std::vector<double> latencies;
  std::vector<double> counts_before_drop;
  std::vector<double> seconds_before_drop;
  std::array<std::vector<double>, faces> face_latencies;
  std::array<int, faces> left_open{};
  double seconds = 0;
  for (const Json& episode : episodes) {
    counts.push_back(static_cast<double>(episode["commands"].size()));
    seconds += episode["seconds"].get<double>();
    ++left_open.at(episode["open_face"]);
    for (const Json& command : episode["commands"]) {
      face_latencies.at(command["face"]).push_back(latencies.emplace_back(command["seconds"]));
    }
    if (episode["dropped"]) {
      counts_before_drop.push_back(counts.back());
      seconds_before_drop.push_back(episode["seconds"]);
    }
  }
  const auto total = static_cast<int>(episodes.size());
  const auto completed = static_cast<int>(latencies.size());
  summary["commands_per_episode"] = mean_of(counts);
  summary["commands_per_episode_ci95"] = mean_interval(counts);
  summary["median_commands_per_episode"] = median_of(counts);
  summary["commands_per_minute"] = seconds > 0 ? 60 * completed / seconds : 0;
  add_rate(summary, "drop_rate", static_cast<int>(counts_before_drop.size()), total);
  summary["median_latency_s"] = median_of(latencies);
  add_rate(summary, "completion_rate", completed, completed + total);
  add_rate(summary, "any_command_rate", total - static_cast<int>(std::ranges::count(counts, 0)),
           total);
  summary["before_drop"] = {{"mean_commands", mean_of(counts_before_drop)},
                            {"median_commands", median_of(counts_before_drop)},
                            {"median_seconds", median_of(seconds_before_drop)}};
  for (int face = 0; face < faces; ++face) {
    const auto done = static_cast<int>(face_latencies[face].size());
    Json entry = {{"completed", done}, {"median_latency_s", median_of(face_latencies[face])}};
    add_rate(entry, "completion_rate", done, done + left_open[face]);
    summary["per_face"][std::to_string(face + 1)] = entry;
  }
}

}  // namespace deft::die
