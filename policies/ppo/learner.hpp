#pragma once

#include <deft/trainer.hpp>

#include "rollout.hpp"

namespace deft::learning {

/// Improves an Agent on a Rollout. Each minibatch is split into shards whose number does not depend
/// on the threads, so neither does the result.
class Learner {
 public:
  /// Sums over samples.
  struct Losses {
    double kl = 0;
    double value_error = 0;
    double clipped = 0;
  };

  Metrics learn(Agent& agent, const Rollout& rollout, double progress, Random random);

  /// The gradient of the mean loss over the samples listed, with advantages as they stand in
  /// `scale`.
  struct Scale {
    float advantage_mean = 0;
    float advantage_deviation = 1;
  };
  const Vector& gradient(const Agent& agent, const Rollout& rollout, std::span<const int> minibatch,
                         Scale scale, Losses& losses);

  /// If set, adds another loss's gradient to each minibatch's, before it is clipped.
  std::function<void(Vector& gradient)> add_loss;

 private:
  struct Shard {
    Matrix inputs, mean_gradient, value_gradient;
    Mlp::Pass actor, critic;
    Vector gradient;
    Losses losses;

    void differentiate(const Agent& agent, const Rollout& rollout, std::span<const int> samples,
                       Scale scale, float weight);
  };

  std::vector<Shard> shards_;
  std::vector<int> order_;
};

}  // namespace deft::learning
