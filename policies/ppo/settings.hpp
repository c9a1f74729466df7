#pragma once

#include <deft/batch.hpp>
#include <deft/options.hpp>
#include <nn/compute.hpp>
#include <nn/layer_widths.hpp>

namespace deft::learning {

/// The recipe's "ppo" section. docs/training.md explains each key.
struct Settings {
  explicit Settings(const Options& options, const std::string& device = "cpu")
      : options(options),
        environments(options.integer("environments", 256, {1, max_environments})),
        horizon(options.integer("horizon", 16, {1, 4096})),
        epochs(options.integer("epochs", 2, {1, 100})),
        minibatch(options.integer("minibatch", 1024, {1, 1 << 24})),
        actor(layer_widths(options, "actor", {128, 64})),
        critic(layer_widths(options, "critic", {128, 64})),
        activation(options.choice("activation", {"elu", "relu"})),
        muon(options.choice("optimizer", {"muon", "adam"}) == "muon"),
        learning_rate(options.number("learning_rate", 0.001, {0, 1})),
        schedule(options.choice("schedule", {"linear", "constant", "adaptive"})),
        target_kl(options.number("target_kl", 0.008, positive)),
        discount(options.number("discount", 0.98, unit_interval)),
        lambda(options.number("lambda", 0.9, unit_interval)),
        clip(options.number("clip", 0.2, positive)),
        clip_values(options.flag("clip_values", false)),
        normalize_values(options.flag("normalize_values", true)),
        max_gradient_norm(options.number("max_gradient_norm", 1, positive)),
        sigma(options.number("sigma", 0.5, {0.001, 10})),
        log_sigma(options.flag("log_sigma", true)),
        state_sigma(options.flag("state_sigma", false)),
        entropy(options.number("entropy", 0, non_negative)),
        mean_bound(options.number("mean_bound", 0, non_negative)),
        shorten_interval_at(options.integers("shorten_interval_at", {}, non_negative)),
        acting(choose_compute(options, "cpu")),
        learning(choose_compute(options, device)) {
    constexpr std::int64_t max_samples = 1 << 24;
    if (std::int64_t{environments} * horizon > max_samples)
      options.fail("environments", "times horizon must be at most 16,777,216");
  }

  [[nodiscard]] int largest_minibatch() const {
    return std::min(minibatch, environments * horizon);
  }
  /// The parts, each with a gradient of its own, into which a minibatch of `size` is split.
  [[nodiscard]] int shards(int size) const {
    constexpr int cpu_shard_rows = 512;  // Their activations stay in the second cache.
    constexpr int gpu_shard_rows = 8192;
    constexpr int most_shards = 32;
    const int rows = learning.cuda ? gpu_shard_rows : cpu_shard_rows;
    return std::min(size, std::clamp((size + rows / 2) / rows, 2, most_shards));
  }

  Options options;  ///< For the networks, which read keys of their own.
  int environments, horizon, epochs, minibatch;
  std::vector<int> actor, critic;
  std::string activation;
  bool muon;
  float learning_rate;
  std::string schedule;
  float target_kl;
  float discount;  ///< Per control step, so that it keeps its meaning at any decision interval.
  float lambda, clip;
  bool clip_values, normalize_values;
  float max_gradient_norm, sigma;
  bool log_sigma;
  bool state_sigma;  ///< The actor has one more output: the log of a factor on every sigma.
  float entropy, mean_bound;
  std::vector<int> shorten_interval_at;  ///< Millions of decisions.
  Compute acting;  ///< Always the CPU: a few rows at a time, between steps of the physics.
  Compute learning;
};

}  // namespace deft::learning
