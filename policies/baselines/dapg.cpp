// DAPG (Rajeswaran et al. 2018) on PPO: the actor clones the demonstrations, and is then trained by
// reward with a fading pull towards them. The demonstrations are replays of the reference.
#include <ppo/ppo_trainer.hpp>

#include "imitation.hpp"

namespace deft::baselines {
namespace {

class Dapg : public learning::Ppo {
 public:
  explicit Dapg(const Context& context)
      : Ppo(context),
        imitation_(context.task),
        cloning_share_(context.options.number("cloning_share", 0.1, {0.001, 0.9})),
        first_weight_(context.options.number("demo_weight", 100, non_negative)),
        fading_(context.options.number("demo_fading", 0.1, unit_interval)) {}

  [[nodiscard]] bool joins_ranks() const override { return false; }

  Metrics iterate(Batch& batch, double progress) override {
    const float cloned = static_cast<float>(progress) / cloning_share_;
    if (cloned < 1)
      return {{"imitation/error",
               imitation_.clone(agent, batch, false, 1 - cloned, random.fork(agent.iterations++))}};
    Random draws = random.fork(agent.iterations).fork(2);
    // A checkpoint does not hold the demonstrations, so a resumed run replays them again.
    while (!imitation_.full()) imitation_.gather(batch, nullptr, draws.fork(draws.bits()));

    const float share = ramp(static_cast<float>(progress), cloning_share_, 1);
    float error = 0;
    learner.add_loss = [&](learning::Vector& gradient) {
      error =
          imitation_.add_gradient(agent, first_weight_ * std::pow(fading_, share), draws, gradient);
    };
    Metrics metrics = Ppo::iterate(batch, share);
    learner.add_loss = nullptr;
    metrics["imitation/error"] = error;
    return metrics;
  }

  void save_policy(TensorFile& file) const override {
    Ppo::save_policy(file);
    file.description["policy"] = "dapg";
  }

 private:
  Imitation imitation_;
  float cloning_share_, first_weight_, fading_;
};

}  // namespace
}  // namespace deft::baselines

DEFT_TRAINER(dapg, deft::baselines::Dapg);
