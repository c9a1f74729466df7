#include "ppo_trainer.hpp"

#include <deft/progress.hpp>
#include <nn/footprint.hpp>

namespace deft::learning {

Ppo::Ppo(const Context& context)
    : settings(context.task.options().section("ppo"), context.device),
      random(context.seed),
      agent(settings, context.task, random),
      learner(context.ranks),
      ranks_(context.ranks),
      environments_(own_environments(settings.environments, context)),
      first_interval_(context.task.decision_interval()) {}

double Ppo::memory_needed() const {
  const auto inputs = static_cast<double>(agent.observations.mean.size());
  const double samples = 1.0 * environments_ * settings.horizon;
  const double activations = copies_of_activations * (agent.actor.width() + agent.critic.width());
  return samples * (sizeof(float) * (inputs + agent.actions) + sizeof(Sample) + sizeof(int)) +
         sizeof(float) * (inputs + activations) * settings.largest_minibatch();
}

Metrics Ppo::iterate(Batch& batch, double progress) {
  share_parameters(agent.parameters, ranks_);
  const auto shortened = std::ranges::count_if(settings.shorten_interval_at, [this](int millions) {
    return agent.decisions >= millions * 1'000'000LL;
  });
  batch.set_decision_interval(std::max(1, first_interval_ - static_cast<int>(shortened)));
  const Random draws = random.fork(agent.iterations++);
  const Stopwatch clock;
  const RunningStats seen = rollout.collect(agent, batch, draws.fork(0));
  const double collect_seconds = clock.seconds();
  agent.decisions += std::ssize(rollout.samples) * ranks_.size();

  // The first rollout only finds the observations' scale.
  Metrics metrics = agent.observations.count > 0
                        ? learner.learn(agent, rollout, progress, draws.fork(1))
                        : Metrics{};
  agent.observations.add(seen.over(ranks_));
  metrics["ppo/learning_share"] = 1 - collect_seconds / clock.seconds();
  metrics["ppo/decision_interval"] = batch.decision_interval();
  return metrics;
}

}  // namespace deft::learning
