// Kinematic replay: the reference's joints are commanded, and nothing is learnt.
#include <deft/policy.hpp>
#include <deft/task.hpp>

#include "fixed_trainer.hpp"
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

class ReplayTrainer : public FixedTrainer {
 public:
  explicit ReplayTrainer(const Context& context) : FixedTrainer("replay") {
    const ReferenceAction check(context.task.actor(), context.task.action_size());
  }
};

}  // namespace
}  // namespace deft::baselines

DEFT_POLICY(replay, deft::baselines::ReplayPolicy);
DEFT_TRAINER(replay, deft::baselines::ReplayTrainer);
