#pragma once

#include <deft/tensor_file.hpp>
#include <nn/model.hpp>
#include <nn/normalizer.hpp>
#include <nn/optimizer.hpp>

#include "settings.hpp"

namespace deft::learning {

inline constexpr float max_log_sigma_factor = 2;

/// Everything that PPO learns, and so everything that a checkpoint holds.
struct Agent {
  Agent(const Settings& settings, const Task& task, Random random);

  [[nodiscard]] Eigen::RowVectorXf sigma() const;
  /// From a row of the actor's outputs.
  [[nodiscard]] float log_sigma_factor(const Matrix& outputs, Eigen::Index row) const {
    return settings.state_sigma
               ? std::clamp(outputs(row, actions), -max_log_sigma_factor, max_log_sigma_factor)
               : 0;
  }
  /// Sets the units of the critic's output, changing its last layer so that values stay the same.
  void rescale_values(float mean, float deviation);

  void save_policy(TensorFile& file) const;
  void save(TensorFile& file) const;
  void restore(const TensorFile& file);

  const Settings& settings;
  int actor_inputs;
  int actions;
  Model actor;
  Model critic;
  Vector parameters;  ///< The actor's, the critic's, then one sigma (or its log) per action.
  Optimizer optimizer;
  RunningStats observations;
  float value_mean = 0;
  float value_deviation = 1;
  float adaptive_rate;
  std::int64_t iterations = 0;
  std::int64_t decisions = 0;
};

}  // namespace deft::learning
