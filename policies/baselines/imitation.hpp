#pragma once

#include <ppo/agent.hpp>

#include "reference_action.hpp"

namespace deft::baselines {

using learning::Agent;

/// The mean actions of an agent's actor for raw observations. Safe to call from several threads.
Matrix mean_actions(const Agent& agent, const ConstMatrixView& observations);

/// Observations labelled with the reference's action, and the regression of an actor on them.
class Imitation {
 public:
  explicit Imitation(const Task& task);

  /// Plays a few noisy steps and keeps what is seen. The reference drives, or else `driver`'s
  /// actor. Returns the statistics of the observations.
  learning::RunningStats gather(Batch& batch, const Agent* driver, Random random);
  [[nodiscard]] bool full() const { return count_ >= observations_.rows(); }

  /// Adds `weight` times the gradient of the mean squared error on a random minibatch, and returns
  /// that error.
  float add_gradient(const Agent& agent, float weight, Random& random, learning::Vector& gradient);
  /// One round of gathering and supervised learning. `remaining` falls from 1 to 0 over the rounds.
  float clone(Agent& agent, Batch& batch, bool agent_drives, float remaining, Random random);

 private:
  ReferenceAction reference_;
  Matrix observations_;  ///< A ring of raw ones.
  std::int64_t count_ = 0;
};

}  // namespace deft::baselines
