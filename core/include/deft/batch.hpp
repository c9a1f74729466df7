#pragma once

#include <cstdint>
#include <deft/physics.hpp>
#include <deft/task.hpp>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace deft {

/// A value that was not finite. It ended its episode and touched no other environment.
struct Fault {
  int environment = 0;  ///< -1 if another rank has it.
  int step = 0;         ///< Control steps into the episode.
  std::string term;

  [[nodiscard]] std::string message() const;
};

/// Totals since they were last taken.
struct BatchTotals {
  std::int64_t decisions = 0;
  std::int64_t control_steps = 0;
  std::int64_t episodes = 0;
  double score = 0;               ///< Summed over the finished episodes.
  std::vector<double> rewards{};  ///< Weighted sums, in the order of Task::rewards.
  std::vector<Fault> faults{};
  double physics_seconds = 0;  ///< Summed over threads, in benchmarks only.
  double busy_seconds = 0;

  BatchTotals& operator+=(const BatchTotals& other);
};

inline constexpr int max_environments = 1 << 20;

struct BatchSettings {
  std::string physics = "simd";
  int environments = 1;
  /// An episode is fixed by the seed, its environment's number, how many came before it there,
  /// and the actions. Threads and the other environments make no difference.
  std::uint64_t seed = 0;
  int first_environment = 0;  ///< Environment n has scene n modulo the number of scenes.
  /// Times the backend, and keeps it to the scene's own time step.
  bool benchmark = false;
};

/// Many environments of one task, a row each, stepped on all threads. A finished episode restarts
/// at once: its row then holds the new episode's first observation.
class Batch {
 public:
  /// Rows that advance together. Different blocks may be stepped from different threads.
  struct Block {
    int first = 0;
    int count = 0;
  };
  /// Called after each control step of each running episode, on the thread that stepped it.
  using Watcher = std::function<void(int row, Outcome outcome, bool faulted)>;

  /// The bytes that a batch would take, measured on small ones; zero if it is itself small.
  static double memory_needed(const Task& task, const BatchSettings& settings);

  /// `task` must outlive the batch. Throws InputError if the memory would not hold it.
  Batch(const Task& task, const BatchSettings& settings);
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  ~Batch();

  /// Holds each row's action for the decision interval, or until its episode ends. Throws
  /// InputError if `actions` has another shape.
  void step(const ConstMatrixView& actions);
  /// The same for one block, on this thread. `actions` has that block's rows only.
  void step(int block, const ConstMatrixView& actions);

  [[nodiscard]] int size() const { return static_cast<int>(states_.size()); }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  /// Laid out as Task::critic; the leading columns are the actor's.
  [[nodiscard]] const Matrix& observations() const { return observations_; }
  /// The last observation of the episode, in rows that just timed out.
  [[nodiscard]] const Matrix& final_observations() const { return final_observations_; }
  [[nodiscard]] std::span<const float> rewards() const { return rewards_; }
  [[nodiscard]] std::span<const Outcome> outcomes() const { return outcomes_; }

  [[nodiscard]] const State& state(int row) const { return states_[row]; }
  [[nodiscard]] const Env& env(int row) const;
  /// Rows are sorted by scene, so with several scenes a row is not its environment's number.
  [[nodiscard]] int environment(int row) const;
  [[nodiscard]] int episode_steps(int row) const;
  [[nodiscard]] const Dynamics& dynamics(int row) const;
  [[nodiscard]] std::span<const float> targets(int row) const;

  [[nodiscard]] int decision_interval() const { return decision_interval_; }
  void set_decision_interval(int control_steps) { decision_interval_ = control_steps; }
  void watch(Watcher watcher) { watcher_ = std::move(watcher); }
  BatchTotals take_totals();

 private:
  struct Row;
  struct Worker;

  void restart(Worker& worker, int row);
  void act(Worker& worker, int row);
  void settle(Worker& worker, int row);
  bool observe(Worker& worker, int row, Matrix& into);
  void fail(Worker& worker, int row, std::string term);
  void conclude(Worker& worker, int row, Outcome outcome, bool faulted);
  std::span<float> targets_of(int row);

  const Task& task_;
  Random seed_;
  int decision_interval_;
  bool timed_;
  std::vector<Row> rows_;
  std::vector<State> states_;
  std::vector<Block> blocks_;
  std::vector<Worker> workers_;
  Matrix targets_;
  Matrix observations_;
  Matrix final_observations_;
  std::vector<float> rewards_;
  std::vector<Outcome> outcomes_;
  Watcher watcher_;
};

}  // namespace deft
