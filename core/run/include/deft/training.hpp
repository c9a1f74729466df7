#pragma once

#include <atomic>
#include <cstdint>
#include <deft/catalog.hpp>
#include <deft/progress.hpp>
#include <deft/services/communicator.hpp>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace deft {

inline constexpr double default_training_minutes = 5;

/// A recipe's "run" section may give the task, trainer, physics, seed and budget that are left out
/// here, as a run's options.json does.
struct TrainingSettings {
  std::string task{};
  std::string recipe{};  ///< By default the task's recipe with the trainer's name, or else "fast".
  Json options{};        ///< If not null, these stand in for a recipe.
  std::vector<std::string> settings{};  ///< "key=value" changes to the recipe.
  std::string trainer{};                ///< By default ppo.
  std::string physics{};                ///< By default simd, or what a resumed run used.
  std::string device = "cpu";
  std::optional<std::uint64_t> seed{};  ///< By default 0.
  /// The budget: wall time of learning, or decisions. Give one, or neither for the default.
  double minutes = 0;
  std::int64_t steps = 0;
  /// A folder that is new or empty. By default, the first free runs/TASK-N.
  Path out{};
  /// A run to continue, with its own options. A budget given here is added to what it has done;
  /// with none, it finishes its own.
  Path resume{};
  Progress progress{};
  /// Set it from anywhere to save and return early.
  const std::atomic<bool>* stop = nullptr;
  /// The processes that share the work; see join_ranks. Only their leader writes the run.
  const Communicator* ranks = &alone();
  /// "key=value" departures from the standard protocol, for choosing and scoring the policy.
  std::vector<std::string> protocol_changes{};
};

struct TrainingResult {
  Path run;
  std::int64_t steps = 0;  ///< Decisions, over all environments.
  double seconds = 0;
  bool interrupted = false;
  Json evaluation;  ///< Of the selected policy, on Bullet. Null if interrupted, or not the leader.
};

/// Trains a policy into a run folder, and scores it.
TrainingResult train(const Catalog& catalog, const TrainingSettings& settings);

/// Takes `requested` if it is new, empty, or holds a run that failed before its first checkpoint;
/// if none is requested, the first free runs/TASK-N.
Path claim_run_folder(const Path& requested, const std::string& task);
inline Path checkpoint_in(const Path& run) { return run / "checkpoint.safetensors"; }

/// A flag that the first Ctrl-C or SIGTERM sets. A second one ends the program.
const std::atomic<bool>* stop_on_interrupt();
/// The signal that set it, or 0.
int interrupting_signal();

}  // namespace deft
