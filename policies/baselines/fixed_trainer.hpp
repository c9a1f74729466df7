#pragma once

#include <deft/tensor_file.hpp>
#include <deft/trainer.hpp>
#include <utility>

namespace deft::baselines {

/// Gives a policy that has no weights, and learns nothing.
class FixedTrainer : public Trainer {
 public:
  explicit FixedTrainer(std::string policy) : policy_(std::move(policy)) {}

  [[nodiscard]] int environments() const override { return 1; }
  [[nodiscard]] bool learns() const override { return false; }
  Metrics iterate(Batch& /*batch*/, double /*progress*/) override { return {}; }
  void save_policy(TensorFile& file) const override { file.description["policy"] = policy_; }
  void save(TensorFile& /*file*/) const override {}
  void restore(const TensorFile& /*file*/) override {}

 private:
  std::string policy_;
};

}  // namespace deft::baselines
