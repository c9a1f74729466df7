// Kinematic replay: the reference's joints are commanded, and nothing is learnt.
#include <deft/policy.hpp>
#include <deft/task.hpp>
#include <deft/tensor_file.hpp>
#include <deft/trainer.hpp>

#include "reference_action.hpp"

namespace deft::baselines {
namespace {

class ReplayPolicy : public Policy {
 public:
  explicit ReplayPolicy(const Context& context)
      : reference_(context.observations, context.action_size) {}
  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    actions = reference_(observations);
  }

 private:
  ReferenceAction reference_;
};

class ReplayTrainer : public Trainer {
 public:
  explicit ReplayTrainer(const Context& context) {
    const ReferenceAction check(context.task.actor(), context.task.action_size());
  }

  [[nodiscard]] int environments() const override { return 1; }
  [[nodiscard]] bool learns() const override { return false; }
  Metrics iterate(Batch& /*batch*/, double /*progress*/) override { return {}; }
  void save_policy(TensorFile& file) const override { file.description["policy"] = "replay"; }
  void save(TensorFile& /*file*/) const override {}
  void restore(const TensorFile& /*file*/) override {}
};

}  // namespace
}  // namespace deft::baselines

DEFT_POLICY(replay, deft::baselines::ReplayPolicy);
DEFT_TRAINER(replay, deft::baselines::ReplayTrainer);
