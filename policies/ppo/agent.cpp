#include "agent.hpp"

#include <fmt/format.h>

#include <nn/footprint.hpp>
#include <nn/storage.hpp>

namespace deft::learning {
namespace {

/// The first actions are close to zero, and the first values small beside the returns' spread.
constexpr float actor_output_gain = 0.01F;
constexpr float critic_output_gain = 0.1F;

std::vector<Slice> all_slices(const Agent& agent) {
  std::vector<Slice> found = agent.actor.slices();
  found.insert(found.end(), agent.critic.slices().begin(), agent.critic.slices().end());
  found.push_back({"sigma", agent.critic.end(), {agent.actions}});
  return found;
}

}  // namespace

Agent::Agent(const Settings& settings, const Task& task, Random random)
    : settings(settings),
      actor_inputs(task.actor().size()),
      actions(task.action_size()),
      actor(task.catalog(), network_name(task.catalog(), settings.options),
            {Network::Role::actor, task.actor(), actions + (settings.state_sigma ? 1 : 0),
             settings.actor, settings.activation, settings.options}),
      critic(task.catalog(), actor.name(),
             {Network::Role::critic, task.critic(), 1, settings.critic, settings.activation,
              settings.options},
             actor.end()),
      parameters(checked_parameter_count(critic.end() + actions,
                                         settings.shards(settings.largest_minibatch()))),
      optimizer(all_slices(*this), settings.muon, settings.learning),
      observations(task.critic().size()),
      adaptive_rate(settings.learning_rate) {
  actor.initialize(parameters, actor_output_gain, random);
  critic.initialize(parameters, critic_output_gain, random);
  parameters.tail(actions).setConstant(settings.log_sigma ? std::log(settings.sigma)
                                                          : settings.sigma);
}

Eigen::RowVectorXf Agent::sigma() const {
  constexpr float least = 1e-3F;
  if (settings.log_sigma) return parameters.tail(actions).array().exp().max(least);
  return parameters.tail(actions).cwiseMax(least);
}

void Agent::rescale_values(float mean, float deviation) {
  const Slice& weight = critic.slices().end()[-2];
  float& bias = parameters[critic.slices().back().start];
  parameters.segment(weight.start, weight.size()) *= value_deviation / deviation;
  bias = (bias * value_deviation + value_mean - mean) / deviation;
  value_mean = mean;
  value_deviation = deviation;
}

void Agent::save_policy(TensorFile& file) const {
  actor.save_policy(file, parameters, actions);
  put_normalizer(file, observations, actor_inputs);
}

void Agent::save(TensorFile& file) const {
  put(file, all_slices(*this), parameters.data());
  file.description["ppo"] = {
      {"iterations", iterations},           {"decisions", decisions},
      {"adaptive_rate", adaptive_rate},     {"value_mean", value_mean},
      {"value_deviation", value_deviation}, {"log_sigma", settings.log_sigma},
      {"activation", settings.activation},  {network_key, actor.name()}};
  put_progress(file, file.description["ppo"], optimizer, observations);
}

void Agent::restore(const TensorFile& file) {
  try {
    const Json& saved = file.description.at("ppo");
    actor.require_same_network(file, saved);
    take(file, all_slices(*this), parameters);
    if (saved.at("log_sigma") != settings.log_sigma ||
        saved.at("activation") != settings.activation) {
      throw InputError(file.source +
                       ": ppo.activation and ppo.log_sigma cannot change within a run");
    }
    iterations = saved.at("iterations");
    decisions = saved.at("decisions");
    adaptive_rate = saved.at("adaptive_rate");
    value_mean = saved.at("value_mean");
    value_deviation = saved.at("value_deviation");
    take_progress(file, saved, optimizer, observations);
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{}: not a complete PPO checkpoint: {}", file.source, error.what()));
  }
}

}  // namespace deft::learning
