#include "agent.hpp"

#include <fmt/format.h>

#include <nn/footprint.hpp>
#include <nn/storage.hpp>

namespace deft::learning {
namespace {

std::vector<Slice> all_slices(const Agent& agent) {
  std::vector<Slice> found;
  add_slices("actor", agent.actor, found);
  add_slices("critic", agent.critic, found);
  found.push_back({"sigma", agent.critic.end(), {agent.actions}});
  return found;
}

std::vector<Mlp::Layer> hidden_layers(const Mlp& actor, const Mlp& critic) {
  std::vector<Mlp::Layer> layers(actor.layers().begin(), actor.layers().end() - 1);
  layers.insert(layers.end(), critic.layers().begin(), critic.layers().end() - 1);
  return layers;
}

}  // namespace

Agent::Agent(const Settings& settings, const Task& task, Random random)
    : settings(settings),
      actor_inputs(task.actor().size()),
      actions(task.action_size()),
      actor(0, actor_inputs, settings.actor, actions + (settings.state_sigma ? 1 : 0),
            settings.activation),
      critic(actor.end(), task.critic().size(), settings.critic, 1, settings.activation),
      parameters(affordable(critic.end() + actions, settings.shards(settings.largest_minibatch()))),
      optimizer(critic.end() + actions,
                settings.muon ? hidden_layers(actor, critic) : std::vector<Mlp::Layer>{},
                settings.learning),
      observations(task.critic().size()),
      adaptive_rate(settings.learning_rate) {
  actor.initialize(parameters, 0.01F, random);
  critic.initialize(parameters, 0.1F, random);
  parameters.tail(actions).setConstant(settings.log_sigma ? std::log(settings.sigma)
                                                          : settings.sigma);
}

Eigen::RowVectorXf Agent::sigma() const {
  constexpr float least = 1e-3F;
  if (settings.log_sigma) return parameters.tail(actions).array().exp().max(least);
  return parameters.tail(actions).cwiseMax(least);
}

void Agent::rescale_values(float mean, float deviation) {
  const Mlp::Layer& last = critic.layers().back();
  parameters.segment(last.weight, last.inputs) *= value_deviation / deviation;
  parameters[last.bias] = (parameters[last.bias] * value_deviation + value_mean - mean) / deviation;
  value_mean = mean;
  value_deviation = deviation;
}

void Agent::save_policy(TensorFile& file) const {
  file.description["policy"] = "mlp";
  file.description["activation"] = settings.activation;
  std::vector<Slice> layers;
  add_slices("actor", actor, layers);
  for (Slice& last : std::span(layers).last(2)) last.shape[0] = actions;
  put(file, layers, parameters.data());
  put_normalizer(file, observations, actor_inputs);
}

void Agent::save(TensorFile& file) const {
  put(file, all_slices(*this), parameters.data());
  file.description["ppo"] = {
      {"iterations", iterations},           {"decisions", decisions},
      {"adaptive_rate", adaptive_rate},     {"value_mean", value_mean},
      {"value_deviation", value_deviation}, {"log_sigma", settings.log_sigma},
      {"activation", settings.activation}};
  put_progress(file, file.description["ppo"], optimizer, observations);
}

void Agent::restore(const TensorFile& file) {
  take(file, all_slices(*this), parameters);
  try {
    const Json& saved = file.description.at("ppo");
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
