#include "learner.hpp"

#include <deft/threads.hpp>
#include <numeric>
#include <ranges>

namespace deft::learning {
namespace {

constexpr float mean_limit = 1.1F;  // Beyond it, mean_bound penalises the actor's mean.
/// The share of the way that the critic's units move towards each rollout's returns.
constexpr float value_scale_rate = 0.1F;
constexpr double least_deviation = 1e-6;  // Keeps equal advantages from dividing by zero.
constexpr float max_log_ratio = 10;       // Keeps one very unlikely sample from overflowing.
constexpr double last_rate_share = 0.02;  // Where the linear schedule ends, still learning.
/// The adaptive schedule changes the rate by this factor, within these limits, when the divergence
/// is off its target by more than `kl_tolerance` times.
constexpr float rate_factor = 1.5F;
constexpr float least_rate = 1e-6F;
constexpr float most_rate = 1e-2F;
constexpr float kl_tolerance = 2;

template <class Function>
std::pair<float, float> mean_and_deviation(const std::vector<Sample>& samples,
                                           const Communicator& ranks, Function value_of) {
  std::array<double, 2> sums{};
  auto& [sum, squares] = sums;
  for (const Sample& sample : samples) {
    const double value = value_of(sample);
    sum += value;
    squares += value * value;
  }
  ranks.sum(sums);
  const auto count = static_cast<double>(samples.size() * ranks.size());
  return {sum / count, std::sqrt(std::max(0.0, squares / count - sum * sum / (count * count))) +
                           least_deviation};
}

float learning_rate(const Agent& agent, double progress) {
  const Settings& settings = agent.settings;
  if (settings.schedule == "adaptive") return agent.adaptive_rate;
  if (settings.schedule == "constant") return settings.learning_rate;
  return settings.learning_rate * static_cast<float>(std::max(last_rate_share, 1 - progress));
}

void adapt_rate(Agent& agent, double kl) {
  if (kl > kl_tolerance * agent.settings.target_kl)
    agent.adaptive_rate = std::max(least_rate, agent.adaptive_rate / rate_factor);
  if (kl < agent.settings.target_kl / kl_tolerance)
    agent.adaptive_rate = std::min(most_rate, agent.adaptive_rate * rate_factor);
}

}  // namespace

void Learner::Shard::differentiate(const Agent& agent, const Rollout& rollout,
                                   std::span<const int> samples, Scale scale) {
  const Settings& settings = agent.settings;
  const float weight = scale.weight;
  Model::Pass actor = agent.actor.pass(settings.learning);
  Model::Pass critic = agent.critic.pass(settings.learning);
  const auto rows = std::ssize(samples);
  inputs.resize(rows, rollout.observations.cols());
  for (Eigen::Index row = 0; row < rows; ++row)
    inputs.row(row) = rollout.observations.row(samples[row]);
  gradient.resize(agent.parameters.size());
  losses = {};

  const ConstMatrixView actor_inputs = inputs.leftCols(agent.actor_inputs);
  const Matrix& means = actor.forward(agent.parameters, actor_inputs);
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
        max_log_ratio);
    const float ratio = std::exp(log_ratio);
    const float by_log_probability =
        weight * surrogate_derivative(
                     ratio, (sample.advantage - scale.advantage_mean) / scale.advantage_deviation,
                     settings.clip);
    mean_gradient.row(row).head(agent.actions) =
        by_log_probability * shrink * deviations * precision +
        2 * weight * settings.mean_bound * (mean - mean.max(-mean_limit).min(mean_limit));
    sigma_gradient += by_log_probability * (deviations.square() - 1);
    if (settings.state_sigma) {
      // Past the clamp, only a pull back towards it is left.
      const float excess = means(row, agent.actions) - log_factor;
      mean_gradient(row, agent.actions) = excess != 0 ? weight * excess
                                                      : by_log_probability * (squares - actions) -
                                                            weight * settings.entropy * actions;
    }
    losses.kl += ratio - 1 - log_ratio;
    losses.clipped += std::abs(ratio - 1) > settings.clip ? 1 : 0;
  }
  if (!settings.log_sigma) sigma_gradient *= precision;
  gradient.tail(agent.actions) = sigma_gradient;
  actor.backward(agent.parameters, actor_inputs, mean_gradient, gradient);

  const Matrix& values = critic.forward(agent.parameters, inputs);
  value_gradient.resize(rows, 1);
  for (Eigen::Index row = 0; row < rows; ++row) {
    const Sample& sample = rollout.samples[samples[row]];
    const float old_value = (sample.value - agent.value_mean) / agent.value_deviation;
    const float target = old_value + sample.advantage / agent.value_deviation;
    value_gradient(row, 0) =
        weight * value_loss_derivative(values(row, 0), old_value, target,
                                       settings.clip_values ? settings.clip : unlimited);
    losses.value_error += square(values(row, 0) - target);
  }
  critic.backward(agent.parameters, inputs, value_gradient, gradient);
}

const Vector& Learner::gradient(const Agent& agent, const Rollout& rollout,
                                std::span<const int> minibatch, Scale scale, Losses& losses) {
  const std::size_t size = minibatch.size();
  const std::size_t count = agent.settings.shards(static_cast<int>(size));
  shards_.resize(std::max({shards_.size(), count, std::size_t{1}}));
  parallel_for(static_cast<int>(count), [&](int shard) {
    const std::size_t begin = shard * size / count;
    shards_[shard].differentiate(
        agent, rollout, minibatch.subspan(begin, (shard + 1) * size / count - begin), scale);
  });
  Vector& sum = shards_[0].gradient;
  if (count == 0) sum.setZero(agent.parameters.size());
  for (const Shard& shard : std::span(shards_).first(count)) {
    if (&shard.gradient != &sum) sum += shard.gradient;
    losses = {losses.kl + shard.losses.kl, losses.value_error + shard.losses.value_error,
              losses.clipped + shard.losses.clipped};
  }
  share_gradient(sum, ranks_);
  if (add_loss) add_loss(sum);
  clip_gradient(sum, agent.settings.max_gradient_norm);
  return sum;
}

/// Each environment shuffles its own samples and deals them round the minibatches, so where a
/// sample goes does not depend on which rank has it.
void Learner::shuffle_minibatches(const Rollout& rollout, int horizon, const Random& random) {
  const int count = static_cast<int>(minibatches_.size());
  for (std::vector<int>& minibatch : minibatches_) minibatch.clear();
  std::vector<int> samples(horizon);
  for (const auto [row, environment] : std::views::enumerate(rollout.environments)) {
    Random draws = random.fork(environment);
    std::iota(samples.begin(), samples.end(), horizon * row);
    for (int left = horizon; left > 1; --left)
      std::swap(samples[left - 1], samples[draws.below(left)]);
    // Following on keeps the sizes equal, but would tie scenes to minibatches if a hand of samples
    // did not go all the way round.
    int next = horizon >= count ? environment * horizon : draws.below(count);
    for (const int sample : samples) minibatches_[next++ % count].push_back(sample);
  }
}

Metrics Learner::learn(Agent& agent, const Rollout& rollout, double progress, Random random) {
  const Settings& settings = agent.settings;
  const auto [advantage_mean, advantage_deviation] =
      mean_and_deviation(rollout.samples, ranks_, std::mem_fn(&Sample::advantage));
  if (settings.normalize_values) {
    const auto [mean, deviation] =
        mean_and_deviation(rollout.samples, ranks_,
                           [](const Sample& sample) { return sample.value + sample.advantage; });
    agent.rescale_values(std::lerp(agent.value_mean, mean, value_scale_rate),
                         std::lerp(agent.value_deviation, deviation, value_scale_rate));
  }
  const std::size_t size = rollout.samples.size() * ranks_.size();
  minibatches_.resize(std::max<std::size_t>(1, size / settings.minibatch));
  const Scale scale{static_cast<float>(minibatches_.size()) / static_cast<float>(size),
                    advantage_mean, advantage_deviation};
  std::array<double, 3> means{};
  const auto& [kl, value_error, clipped] = means;
  for (int epoch = 0; epoch < settings.epochs; ++epoch) {
    shuffle_minibatches(rollout, settings.horizon, random.fork(epoch));
    Losses losses;
    for (const std::vector<int>& minibatch : minibatches_) {
      agent.optimizer.step(agent.parameters, gradient(agent, rollout, minibatch, scale, losses),
                           learning_rate(agent, progress));
    }
    means = {losses.kl, losses.value_error, losses.clipped};
    ranks_.sum(means);
    for (double& mean : means) mean /= static_cast<double>(size);
    adapt_rate(agent, kl);
  }
  return {{"ppo/kl", kl},
          {"ppo/value_loss", value_error},
          {"ppo/clipped", clipped},
          {"ppo/sigma", agent.sigma().mean()},
          {"ppo/learning_rate", learning_rate(agent, progress)}};
}

}  // namespace deft::learning
