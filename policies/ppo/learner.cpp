#include "learner.hpp"

#include <deft/threads.hpp>
#include <numeric>

namespace deft::learning {
namespace {

constexpr int shard_rows = 512;
constexpr float mean_limit = 1.1F;  // Beyond it, mean_bound penalises the actor's mean.
constexpr float value_scale_rate = 0.1F;

template <class Function>
std::pair<float, float> mean_and_deviation(const std::vector<Sample>& samples, Function value_of) {
  double sum = 0;
  double squares = 0;
  for (const Sample& sample : samples) {
    const double value = value_of(sample);
    sum += value;
    squares += value * value;
  }
  const auto count = static_cast<double>(samples.size());
  return {sum / count,
          std::sqrt(std::max(0.0, squares / count - sum * sum / (count * count))) + 1e-6};
}

float learning_rate(const Agent& agent, double progress) {
  const Settings& settings = agent.settings;
  if (settings.schedule == "adaptive") return agent.adaptive_rate;
  if (settings.schedule == "constant") return settings.learning_rate;
  return settings.learning_rate * static_cast<float>(std::max(0.02, 1 - progress));
}

void adapt_rate(Agent& agent, double kl) {
  if (kl > 2 * agent.settings.target_kl)
    agent.adaptive_rate = std::max(1e-6F, agent.adaptive_rate / 1.5F);
  if (kl < agent.settings.target_kl / 2)
    agent.adaptive_rate = std::min(1e-2F, agent.adaptive_rate * 1.5F);
}

}  // namespace

void Learner::Shard::differentiate(const Agent& agent, const Rollout& rollout,
                                   std::span<const int> samples, Scale scale, float weight) {
  const Settings& settings = agent.settings;
  const auto rows = std::ssize(samples);
  inputs.resize(rows, rollout.observations.cols());
  for (Eigen::Index row = 0; row < rows; ++row)
    inputs.row(row) = rollout.observations.row(samples[row]);
  gradient.resize(agent.parameters.size());
  losses = {};

  const ConstMatrixView actor_inputs = inputs.leftCols(agent.actor_inputs);
  const Matrix& means = agent.actor.forward(agent.parameters, actor_inputs, actor);
  using Row = Eigen::Array<float, 1, Eigen::Dynamic>;
  const Row precision = agent.sigma().array().inverse();
  const float log_sigma_sum = -precision.log().sum();
  Row sigma_gradient =
      Row::Constant(agent.actions, -settings.entropy * weight * static_cast<float>(rows));
  Row deviations(agent.actions);
  mean_gradient.resize(rows, means.cols());
  const auto actions = static_cast<float>(agent.actions);
  for (Eigen::Index row = 0; row < rows; ++row) {
    const Sample& sample = rollout.samples[samples[row]];
    const auto mean = means.row(row).head(agent.actions).array();
    const float log_factor = agent.log_sigma_factor(means, row);
    const float shrink = std::exp(-log_factor);
    deviations = (rollout.actions.row(samples[row]).array() - mean) * precision * shrink;
    const float squares = deviations.square().sum();
    const float log_ratio = std::min(
        log_probability(squares, log_sigma_sum + actions * log_factor) - sample.log_probability,
        10.F);
    const float ratio = std::exp(log_ratio);
    const float slope =
        weight * surrogate_slope(
                     ratio, (sample.advantage - scale.advantage_mean) / scale.advantage_deviation,
                     settings.clip);
    mean_gradient.row(row).head(agent.actions) =
        slope * shrink * deviations * precision +
        2 * weight * settings.mean_bound * (mean - mean.max(-mean_limit).min(mean_limit));
    sigma_gradient += slope * (deviations.square() - 1);
    if (settings.state_sigma) {
      // Past the clamp, only a pull back towards it is left.
      const float excess = means(row, agent.actions) - log_factor;
      mean_gradient(row, agent.actions) =
          excess != 0 ? weight * excess
                      : slope * (squares - actions) - weight * settings.entropy * actions;
    }
    losses.kl += ratio - 1 - log_ratio;
    losses.clipped += std::abs(ratio - 1) > settings.clip ? 1 : 0;
  }
  if (!settings.log_sigma) sigma_gradient *= precision;
  gradient.tail(agent.actions) = sigma_gradient;
  agent.actor.backward(agent.parameters, actor_inputs, mean_gradient, actor, gradient);

  const Matrix& values = agent.critic.forward(agent.parameters, inputs, critic);
  value_gradient.resize(rows, 1);
  for (Eigen::Index row = 0; row < rows; ++row) {
    const Sample& sample = rollout.samples[samples[row]];
    const float old_value = (sample.value - agent.value_mean) / agent.value_deviation;
    const float target = old_value + sample.advantage / agent.value_deviation;
    value_gradient(row, 0) = weight * value_slope(values(row, 0), old_value, target,
                                                  settings.clip_values ? settings.clip : unlimited);
    losses.value_error += square(values(row, 0) - target);
  }
  agent.critic.backward(agent.parameters, inputs, value_gradient, critic, gradient);
}

const Vector& Learner::gradient(const Agent& agent, const Rollout& rollout,
                                std::span<const int> minibatch, Scale scale, Losses& losses) {
  constexpr std::size_t most_shards = 32;
  const std::size_t size = minibatch.size();
  const std::size_t count =
      std::min(size, std::clamp<std::size_t>(size / shard_rows, 2, most_shards));
  if (shards_.size() < count) shards_.resize(count);
  parallel_for(static_cast<int>(count), [&](int shard) {
    const std::size_t begin = shard * size / count;
    shards_[shard].differentiate(agent, rollout,
                                 minibatch.subspan(begin, (shard + 1) * size / count - begin),
                                 scale, 1 / static_cast<float>(size));
  });
  Vector& sum = shards_[0].gradient;
  for (const Shard& shard : std::span(shards_).first(count)) {
    if (&shard.gradient != &sum) sum += shard.gradient;
    losses = {losses.kl + shard.losses.kl, losses.value_error + shard.losses.value_error,
              losses.clipped + shard.losses.clipped};
  }
  if (add_loss) add_loss(sum);
  const float norm = sum.norm();
  if (!std::isfinite(norm))
    throw std::runtime_error("the gradient is not finite; are the rewards far too large?");
  if (norm > agent.settings.max_gradient_norm) sum *= agent.settings.max_gradient_norm / norm;
  return sum;
}

Metrics Learner::learn(Agent& agent, const Rollout& rollout, double progress, Random random) {
  const Settings& settings = agent.settings;
  const auto [advantage_mean, advantage_deviation] =
      mean_and_deviation(rollout.samples, std::mem_fn(&Sample::advantage));
  if (settings.normalize_values) {
    const auto [mean, deviation] = mean_and_deviation(
        rollout.samples, [](const Sample& sample) { return sample.value + sample.advantage; });
    agent.rescale_values(std::lerp(agent.value_mean, mean, value_scale_rate),
                         std::lerp(agent.value_deviation, deviation, value_scale_rate));
  }
  const std::size_t size = rollout.samples.size();
  const std::size_t minibatches = std::max<std::size_t>(1, size / settings.minibatch);
  order_.resize(size);
  std::iota(order_.begin(), order_.end(), 0);
  Losses losses;
  for (int epoch = 0; epoch < settings.epochs; ++epoch) {
    for (int left = static_cast<int>(size); left > 1; --left)
      std::swap(order_[left - 1], order_[random.below(left)]);
    losses = {};
    for (std::size_t part = 0; part < minibatches; ++part) {
      const std::size_t begin = part * size / minibatches;
      const auto minibatch =
          std::span(order_).subspan(begin, (part + 1) * size / minibatches - begin);
      agent.optimizer.step(
          agent.parameters,
          gradient(agent, rollout, minibatch, {advantage_mean, advantage_deviation}, losses),
          learning_rate(agent, progress));
    }
    adapt_rate(agent, losses.kl / static_cast<double>(size));
  }
  const auto count = static_cast<double>(size);
  return {{"ppo/kl", losses.kl / count},
          {"ppo/value_loss", losses.value_error / count},
          {"ppo/clipped", losses.clipped / count},
          {"ppo/sigma", agent.sigma().mean()},
          {"ppo/learning_rate", learning_rate(agent, progress)}};
}

}  // namespace deft::learning
