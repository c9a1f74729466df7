// Where a recipe's learning starts: every action is zero. It shows what the action space gives
// free.
#include <deft/policy.hpp>

#include "fixed_trainer.hpp"

namespace deft::baselines {
namespace {

class ZeroPolicy : public Policy {
 public:
  void act(const ConstMatrixView& /*observations*/, MatrixView actions) const override {
    actions.setZero();
  }
};

class UntrainedTrainer : public FixedTrainer {
 public:
  UntrainedTrainer() : FixedTrainer("untrained") {}
};

}  // namespace
}  // namespace deft::baselines

DEFT_POLICY(untrained, deft::baselines::ZeroPolicy);
DEFT_TRAINER(untrained, deft::baselines::UntrainedTrainer);
