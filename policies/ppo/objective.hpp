// PPO's mathematics, one sample at a time.
#pragma once

#include <algorithm>
#include <deft/env.hpp>
#include <span>

namespace deft::learning {

/// One decision of one environment.
struct Sample {
  float reward = 0;
  Outcome outcome = Outcome::running;
  float value = 0;
  float final_value = 0;  ///< Of the episode's last observation, if it timed out.
  float log_probability = 0;
  float advantage = 0;
};

/// Generalised advantage estimation over one environment's samples, in order. `next_value` is that
/// of the observation after the last.
inline void estimate_advantages(std::span<Sample> samples, float next_value, float discount,
                                float lambda) {
  float next_advantage = 0;
  for (auto sample = samples.rbegin(); sample != samples.rend(); ++sample) {
    float future = next_value + lambda * next_advantage;
    if (sample->outcome == Outcome::terminated) future = 0;
    if (sample->outcome == Outcome::timed_out) future = sample->final_value;
    next_advantage = sample->advantage = sample->reward + discount * future - sample->value;
    next_value = sample->value;
  }
}

/// Of a diagonal Gaussian, less its constant. `deviations` are (action - mean) / sigma.
inline float log_probability(float squared_deviations, float log_sigma_sum) {
  return -squared_deviations / 2 - log_sigma_sum;
}

/// The derivative of the clipped surrogate loss by the action's log-probability.
inline float surrogate_derivative(float ratio, float advantage, float clip) {
  const bool clipped = advantage > 0 ? ratio > 1 + clip : ratio < 1 - clip;
  return clipped ? 0 : -ratio * advantage;
}

/// The derivative by `value` of the larger of its squared error and that of its clipped change.
inline float value_loss_derivative(float value, float old_value, float target, float clip) {
  const bool clipped = std::abs(value - old_value) > clip &&
                       std::abs(old_value + std::copysign(clip, value - old_value) - target) >
                           std::abs(value - target);
  return clipped ? 0 : 2 * (value - target);
}

}  // namespace deft::learning
