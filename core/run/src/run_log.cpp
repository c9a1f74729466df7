#include "run_log.hpp"

#include <fmt/format.h>

#include <utility>

namespace deft {

void RunLog::add(const BatchTotals& totals) {
  constexpr int max_notes = 10;
  unlogged_ += totals;
  for (const Fault& fault : totals.faults) {
    if (faults_ == max_notes) break;
    progress_.note(fault.message());
    if (++faults_ == max_notes) progress_.note("further faults are counted in the metrics");
  }
}

void RunLog::summarize(Metrics& metrics, double seconds, int environments) {
  const BatchTotals totals = std::exchange(unlogged_, {});
  metrics["steps_per_s"] = static_cast<double>(totals.decisions) / seconds;
  metrics["faults"] = static_cast<double>(totals.faults.size());
  metrics["reward"] = 0;
  for (std::size_t index = 0; index < totals.rewards.size(); ++index) {
    const double per_step = totals.rewards[index] /
                            static_cast<double>(std::max<std::int64_t>(1, totals.control_steps));
    metrics["reward/" + task_.rewards()[index].name] += per_step;
    metrics["reward"] += per_step;
    if (per_step != 0) earned_.insert(task_.rewards()[index].name);
  }
  if (totals.episodes == 0) return;
  metrics["score"] = totals.score / static_cast<double>(totals.episodes);
  // Episodes tend to end together, so the figure shown is smoothed over one per environment.
  const double weight = std::min(1.0, static_cast<double>(totals.episodes) / environments);
  shown_score_ += weight * (metrics["score"] - shown_score_);
}

void RunLog::show(const Metrics& metrics, std::int64_t steps, double fraction) const {
  const std::string headline = metrics.contains("loss") ? "loss" : "reward";
  progress_.update("training", std::min(1.0, fraction),
                   fmt::format("{:.1f} M steps, {:.0f} k/s, {} {:.3f}, score {:.2f}",
                               static_cast<double>(steps) / 1e6, metrics.at("steps_per_s") / 1e3,
                               headline, metrics.at(headline), shown_score_));
}

void RunLog::note_unearned_rewards() const {
  std::set<std::string> seen = earned_;
  for (const Task::Term& term : task_.rewards()) {
    if (seen.insert(term.name).second)
      progress_.note(fmt::format("reward '{}' stayed at zero", term.name));
  }
}

}  // namespace deft
