// After ManipTrans (Li et al. 2025): one network learns to move as the reference does and is
// frozen, and then a second learns a residual by reward.
#include <ppo/ppo_trainer.hpp>

#include "imitation.hpp"

namespace deft::baselines {
namespace {

/// After this share of its learning the imitator drives, so that it learns to undo its own errors.
constexpr float driving_share = 0.3F;

class ManipTrans : public learning::Ppo {
 public:
  explicit ManipTrans(const Context& context)
      : Ppo(context),
        imitation_(context.task),
        imitator_(settings, context.task, Random(~context.seed)),
        imitation_share_(context.options.number("imitation_share", 0.1, {0.001, 0.9})),
        scale_(context.options.number("residual_scale", 0.25, {0.001, 2})) {
    rollout.to_task = [this](const ConstMatrixView& observations, Matrix& actions) {
      actions = mean_actions(imitator_, observations) + scale_ * actions.cwiseMax(-1).cwiseMin(1);
    };
  }

  [[nodiscard]] bool joins_ranks() const override { return false; }

  Metrics iterate(Batch& batch, double progress) override {
    const float imitated = static_cast<float>(progress) / imitation_share_;
    if (imitated >= 1 || agent.decisions > 0)
      return Ppo::iterate(batch, ramp(static_cast<float>(progress), imitation_share_, 1));
    return {{"imitation/error", imitation_.clone(imitator_, batch, imitated > driving_share,
                                                 1 - imitated, random.fork(agent.iterations++))}};
  }

  void save_policy(TensorFile& file) const override {
    Ppo::save_policy(file);
    TensorFile first;
    imitator_.save_policy(first);
    file.put_part("imitator", first);
    file.tensors["residual_scale"] = {{1}, {scale_}};
    file.description["policy"] = "maniptrans";
  }

  void save(TensorFile& file) const override {
    Ppo::save(file);
    TensorFile first;
    imitator_.save(first);
    file.put_part("imitator", first);
  }

  void restore(const TensorFile& file) override {
    Ppo::restore(file);
    imitator_.restore(file.part("imitator"));
  }

 private:
  Imitation imitation_;
  Agent imitator_;
  float imitation_share_, scale_;
};

}  // namespace
}  // namespace deft::baselines

DEFT_TRAINER(maniptrans, deft::baselines::ManipTrans);
