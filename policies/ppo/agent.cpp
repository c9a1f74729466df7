#include "agent.hpp"

#include <fmt/format.h>

namespace deft::learning {
namespace {

struct Slice {
  std::string name;
  int start = 0;
  std::vector<std::int64_t> shape;
};

std::vector<Slice> slices(const std::string& name, const Mlp& network) {
  std::vector<Slice> found;
  for (int index = 0; const Mlp::Layer& layer : network.layers()) {
    found.push_back(
        {fmt::format("{}.{}.weight", name, index), layer.weight, {layer.outputs, layer.inputs}});
    found.push_back({fmt::format("{}.{}.bias", name, index++), layer.bias, {layer.outputs}});
  }
  return found;
}

std::vector<Slice> all_slices(const Agent& agent) {
  std::vector<Slice> found = slices("actor", agent.actor);
  std::ranges::move(slices("critic", agent.critic), std::back_inserter(found));
  found.push_back({"sigma", agent.critic.end(), {agent.actions}});
  return found;
}

void put(TensorFile& file, const std::vector<Slice>& parts, const float* flat) {
  for (const auto& [name, start, shape] : parts) {
    const std::int64_t size = shape.size() == 2 ? shape[0] * shape[1] : shape[0];
    file.tensors[name] = {shape, {flat + start, flat + start + size}};
  }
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
      parameters(critic.end() + actions),
      optimizer(critic.end() + actions,
                settings.muon ? hidden_layers(actor, critic) : std::vector<Mlp::Layer>{}),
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
  const Normalizer normalizer(observations);
  file.description["policy"] = "mlp";
  file.description["activation"] = settings.activation;
  std::vector<Slice> layers = slices("actor", actor);
  for (Slice& last : std::span(layers).last(2)) last.shape[0] = actions;
  put(file, layers, parameters.data());
  put(file, {{"normalizer.mean", 0, {actor_inputs}}}, normalizer.mean.data());
  put(file, {{"normalizer.scale", 0, {actor_inputs}}}, normalizer.scale.data());
  file.tensors["normalizer.clip"] = {{1}, {Normalizer::clip}};
}

void Agent::save(TensorFile& file) const {
  put(file, all_slices(*this), parameters.data());
  put(file, {{"optimizer.momentum", 0, {parameters.size()}}}, optimizer.momentum.data());
  put(file, {{"optimizer.energy", 0, {parameters.size()}}}, optimizer.energy.data());
  file.description["ppo"] = {
      {"iterations", iterations},
      {"decisions", decisions},
      {"optimizer_steps", optimizer.steps},
      {"adaptive_rate", adaptive_rate},
      {"value_mean", value_mean},
      {"value_deviation", value_deviation},
      {"log_sigma", settings.log_sigma},
      {"activation", settings.activation},
      {"observation_count", observations.count},
      {"observation_mean", std::vector(observations.mean.begin(), observations.mean.end())},
      {"observation_variance",
       std::vector(observations.variance.begin(), observations.variance.end())}};
}

void Agent::restore(const TensorFile& file) {
  for (const auto& [name, start, shape] : all_slices(*this))
    std::ranges::copy(file.at(name, shape).values, &parameters[start]);
  std::ranges::copy(file.at("optimizer.momentum", {parameters.size()}).values,
                    optimizer.momentum.begin());
  std::ranges::copy(file.at("optimizer.energy", {parameters.size()}).values,
                    optimizer.energy.begin());
  try {
    const Json& saved = file.description.at("ppo");
    if (saved.at("log_sigma") != settings.log_sigma ||
        saved.at("activation") != settings.activation) {
      throw InputError(file.source +
                       ": ppo.activation and ppo.log_sigma cannot change within a run");
    }
    iterations = saved.at("iterations");
    decisions = saved.at("decisions");
    optimizer.steps = saved.at("optimizer_steps");
    adaptive_rate = saved.at("adaptive_rate");
    value_mean = saved.at("value_mean");
    value_deviation = saved.at("value_deviation");
    observations.count = saved.at("observation_count");
    for (Eigen::Index column = 0; column < observations.mean.size(); ++column) {
      observations.mean[column] = saved.at("observation_mean").at(column);
      observations.variance[column] = saved.at("observation_variance").at(column);
    }
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{}: not a complete PPO checkpoint: {}", file.source, error.what()));
  }
}

}  // namespace deft::learning
