#pragma once

#include <cstdint>
#include <deft/tensor_file.hpp>
#include <deft/training.hpp>

namespace deft {

/// What a run is and how far it has come. It is stored in the checkpoint, beside the trainer's
/// state.
struct RunRecord {
  std::string task{};
  std::string trainer{};
  std::string physics{};
  std::uint64_t seed = 0;
  Json options{};
  double budget_seconds = 0;  ///< One of the two budgets is zero.
  std::int64_t budget_steps = 0;
  double seconds = 0;
  std::int64_t steps = 0;
  std::int64_t control_steps = 0;
  Json best_score{};  ///< Of the policy now in the run folder; null until one has been evaluated.

  /// Where it last took up other inputs. Its schedules start again from there.
  struct Mark {
    double seconds = 0;
    std::int64_t steps = 0;
  } restart{};

  /// The share of the budget that is spent.
  [[nodiscard]] double progress() const {
    return budget_steps > 0 ? static_cast<double>(steps - restart.steps) /
                                  static_cast<double>(budget_steps - restart.steps)
                            : (seconds - restart.seconds) / (budget_seconds - restart.seconds);
  }
  /// The checkpoint's description of it.
  [[nodiscard]] Json describe() const;
  /// Sets the keys of a recipe's "run" section with which the run can be repeated.
  void put_terms(Json& run) const;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(RunRecord, task, trainer, physics, seed, options, budget_seconds,
                                 budget_steps, seconds, steps, control_steps, best_score)
};

/// A run's record, and its options with the paths of the inputs and with the settings applied.
struct RunPlan {
  RunRecord record;
  Options options;
};

/// Of a new run, or of the run that `checkpoint` (if not null) belongs to.
RunPlan plan_run(const Catalog& catalog, const TrainingSettings& settings,
                 const TensorFile* checkpoint);

}  // namespace deft
