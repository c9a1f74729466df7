#pragma once

#include <cstdint>
#include <deft/batch.hpp>
#include <deft/policy.hpp>
#include <deft/progress.hpp>
#include <functional>
#include <string>

namespace deft {

inline constexpr int max_episodes = 1'000'000;
/// An episode that runs longer than this many control steps is taken to be a task's bug.
inline constexpr int max_episode_steps = 1'000'000;

struct EvaluationSettings {
  std::string physics = "bullet";
  int episodes = 256;
  std::uint64_t seed = 0;  ///< Training draws from other streams, whatever its seed.
  Progress progress{};
  /// Called after every control step of every episode, on the thread that stepped it.
  std::function<void(const Batch& batch, int row)> on_step{};
  int first_episode = 0;
  /// Whether to play more than `episodes` if the task has more scenes than that.
  bool every_scene = true;
};

/// Plays one episode in each of `episodes` environments with the policy's mean action. They
/// take the task's scenes in turn, and every scene counts equally. The result holds task, physics,
/// episodes, protocol_changes, score, faults and the task's own metrics.
Json evaluate(const Task& task, const Policy& policy, const EvaluationSettings& settings = {});

}  // namespace deft
