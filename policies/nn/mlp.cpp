// Runs a trained actor. It needs no LibTorch, so evaluation starts at once.
#include <deft/policy.hpp>

#include "stored.hpp"

namespace deft {
namespace {

class MlpPolicy : public Policy {
 public:
  explicit MlpPolicy(const Context& context)
      : actor_(context.file, context.observations, context.action_size) {}
  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    actor_.act(observations, actions);
  }

 private:
  stored::Actor actor_;
};

/// A frozen imitator's action, plus a share of a second network's.
class ImitatorAndResidual : public Policy {
 public:
  explicit ImitatorAndResidual(const Context& context)
      : imitator_({context.file.part("imitator"), context.observations, context.action_size}),
        residual_(context),
        scale_(context.file.at("residual_scale", {1}).values[0]) {}

  void act(const ConstMatrixView& observations, MatrixView actions) const override {
    static thread_local Matrix correction;
    correction.resize(actions.rows(), actions.cols());
    imitator_.act(observations, actions);
    residual_.act(observations, correction);
    actions += scale_ * correction.cwiseMax(-1).cwiseMin(1);
  }

 private:
  MlpPolicy imitator_, residual_;
  float scale_;
};

}  // namespace
}  // namespace deft

DEFT_POLICY(mlp, deft::MlpPolicy);
DEFT_POLICY(dapg, deft::MlpPolicy);
DEFT_POLICY(student, deft::MlpPolicy);
DEFT_POLICY(maniptrans, deft::ImitatorAndResidual);
