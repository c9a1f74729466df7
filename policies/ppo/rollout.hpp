#pragma once

#include "agent.hpp"
#include "objective.hpp"

namespace deft::learning {

/// The experience of one iteration. Sample i is step i % horizon of row i / horizon.
struct Rollout {
  Matrix observations;  ///< Normalised.
  Matrix actions;
  std::vector<Sample> samples;
  std::vector<int> environments;  ///< Each row's number among those of all ranks.
  /// If set, turns the agent's actions into the task's, given the raw observations. It is called
  /// from several threads.
  std::function<void(const ConstMatrixView& observations, Matrix& actions)> to_task;

  /// Plays `horizon` decisions in every environment and estimates their advantages. Returns the
  /// statistics of a share of the raw observations.
  RunningStats collect(const Agent& agent, Batch& batch, const Random& random);
};

}  // namespace deft::learning
