#pragma once

#include "../trainers.hpp"
#include "learner.hpp"

namespace deft::learning {

/// Proximal policy optimisation with an asymmetric actor and critic. It reads the recipe's "ppo"
/// section, as do the trainers that build on it.
class Ppo : public Trainer {
 public:
  explicit Ppo(const Context& context);

  [[nodiscard]] bool joins_ranks() const override { return true; }
  [[nodiscard]] int environments() const override { return environments_; }
  [[nodiscard]] double memory_needed() const override;
  Metrics iterate(Batch& batch, double progress) override;
  void save_policy(TensorFile& file) const override { agent.save_policy(file); }
  void save(TensorFile& file) const override { agent.save(file); }
  void restore(const TensorFile& file) override { agent.restore(file); }

 protected:
  Settings settings;
  Random random;
  Agent agent;
  Rollout rollout;
  Learner learner;

 private:
  const Communicator& ranks_;
  int environments_;
  int first_interval_;
};

}  // namespace deft::learning
