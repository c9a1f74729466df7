#pragma once

#include <deft/batch.hpp>
#include <deft/trainer.hpp>
#include <set>

namespace deft {

/// Turns what a training batch did into metrics, notes and the progress line.
class RunLog {
 public:
  RunLog(const Task& task, const Progress& progress) : task_(task), progress_(progress) {}

  void add(const BatchTotals& totals);
  /// Adds the figures of the last `seconds`, which is the time since the previous call.
  void summarize(Metrics& metrics, double seconds, int environments);
  /// `metrics` are those that `summarize` completed.
  void show(const Metrics& metrics, std::int64_t steps, double fraction) const;
  void note_unearned_rewards() const;

 private:
  const Task& task_;
  const Progress& progress_;
  BatchTotals unlogged_;
  std::set<std::string> earned_;
  double shown_score_ = 0;
  int faults_ = 0;
};

}  // namespace deft
