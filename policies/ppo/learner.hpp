#pragma once

#include <deft/trainer.hpp>

#include "rollout.hpp"

namespace deft::learning {

/// Improves an Agent on a Rollout. Each minibatch is split into shards whose number does not depend
/// on the threads, so neither does the result. Ranks change it by rounding only.
class Learner {
 public:
  /// Sums over samples.
  struct Losses {
    double kl = 0;
    double value_error = 0;
    double clipped = 0;
  };

  explicit Learner(const Communicator& ranks = alone()) : ranks_(ranks) {}

  Metrics learn(Agent& agent, const Rollout& rollout, double progress, Random random);

  struct Scale {
    float weight = 1;  ///< Of one sample in the loss.
    float advantage_mean = 0;
    float advantage_deviation = 1;
  };
  /// The gradient of the loss over the samples listed, on all ranks.
  const Vector& gradient(const Agent& agent, const Rollout& rollout, std::span<const int> minibatch,
                         Scale scale, Losses& losses);

  /// If set, adds another loss's gradient to each minibatch's, before it is clipped.
  std::function<void(Vector& gradient)> add_loss;

 private:
  struct Shard {
    Matrix inputs, mean_gradient, value_gradient;
    Vector gradient;
    Losses losses;

    void differentiate(const Agent& agent, const Rollout& rollout, std::span<const int> samples,
                       Scale scale);
  };

  void shuffle_minibatches(const Rollout& rollout, int horizon, const Random& random);

  const Communicator& ranks_;
  std::vector<Shard> shards_;
  std::vector<std::vector<int>> minibatches_;
};

}  // namespace deft::learning
