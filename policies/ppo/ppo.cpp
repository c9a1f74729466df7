// Proximal policy optimisation with an asymmetric actor and critic.
#include <deft/progress.hpp>

#include "learner.hpp"

namespace deft::learning {
namespace {

/// Rounds up so that every scene has the same number of environments, and fills vector lanes.
int for_all_scenes(int environments, int scenes) {
  const int unit = scenes == 1 ? 1 : 16 * scenes;
  return (environments + unit - 1) / unit * unit;
}

class Ppo : public Trainer {
 public:
  explicit Ppo(const Context& context)
      : settings_(context.options),
        environments_(
            for_all_scenes(settings_.environments, context.task.prototype().scene_count())),
        first_interval_(context.task.decision_interval()),
        random_(context.seed),
        agent_(settings_, context.task, random_) {
    if (context.device != "cpu")
      throw InputError("device '" + context.device +
                       "' is not available: this build of ppo learns on the CPU");
  }

  [[nodiscard]] int environments() const override { return environments_; }

  Metrics iterate(Batch& batch, double progress) override {
    const auto shortened = std::ranges::count_if(
        settings_.shorten_interval_at,
        [this](int millions) { return agent_.decisions >= millions * 1'000'000LL; });
    batch.set_decision_interval(std::max(1, first_interval_ - static_cast<int>(shortened)));
    const Random random = random_.fork(agent_.iterations++);
    const Stopwatch clock;
    const Moments seen = rollout_.collect(agent_, batch, random.fork(0));
    const double collect_seconds = clock.seconds();
    agent_.decisions += std::ssize(rollout_.samples);

    // The first rollout only finds the observations' scale.
    Metrics metrics = agent_.observations.count > 0
                          ? learner_.learn(agent_, rollout_, progress, random.fork(1))
                          : Metrics{};
    agent_.observations.add(seen);
    metrics["ppo/learning_share"] = 1 - collect_seconds / clock.seconds();
    metrics["ppo/decision_interval"] = batch.decision_interval();
    return metrics;
  }

  void save_policy(TensorFile& file) const override { agent_.save_policy(file); }
  void save(TensorFile& file) const override { agent_.save(file); }
  void restore(const TensorFile& file) override { agent_.restore(file); }

 private:
  Settings settings_;
  int environments_;
  int first_interval_;
  Random random_;
  Agent agent_;
  Rollout rollout_;
  Learner learner_;
};

}  // namespace
}  // namespace deft::learning

DEFT_TRAINER(ppo, deft::learning::Ppo);
