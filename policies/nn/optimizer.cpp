#include "optimizer.hpp"

#include <deft/threads.hpp>

namespace deft::learning {
namespace {

constexpr float momentum_decay = 0.9F;
constexpr float energy_decay = 0.999F;
constexpr float epsilon = 1e-8F;
constexpr float typical_adam_step = 0.2F;  // Root mean square, in learning rates.

}  // namespace

Optimizer::Optimizer(int size, std::vector<Mlp::Layer> orthogonal, Compute compute)
    : momentum(Vector::Zero(size)),
      energy(Vector::Zero(size)),
      orthogonal_(std::move(orthogonal)),
      compute_(compute) {}

void Optimizer::step(Vector& parameters, const Vector& gradient, float learning_rate) {
  const auto count = static_cast<float>(++steps);
  momentum += (1 - momentum_decay) * (gradient - momentum);
  energy += (1 - energy_decay) * (gradient.cwiseAbs2() - energy);
  update_ = momentum.array() * (1 / (1 - std::pow(momentum_decay, count))) /
            ((energy.array() * (1 / (1 - std::pow(energy_decay, count)))).sqrt() + epsilon);
  parallel_for(static_cast<int>(orthogonal_.size()), [&](int index) {
    const auto [inputs, outputs, start, end, normalized] = orthogonal_[index];
    update_.segment(start, end - start) =
        momentum_decay * momentum.segment(start, end - start) +
        (1 - momentum_decay) * gradient.segment(start, end - start);
    Eigen::Map<Matrix> weights(&update_[start], outputs, inputs);
    orthogonalize(weights, compute_);
    weights *= typical_adam_step * std::sqrt(static_cast<float>(std::max(inputs, outputs)));
  });
  parameters -= learning_rate * update_;
}

void share_gradient(Vector& gradient, const Communicator& ranks) {
  ranks.sum(std::span(gradient.data(), gradient.size()));
}

void clip_gradient(Vector& gradient, float max_norm) {
  const float norm = gradient.norm();
  if (!std::isfinite(norm))
    throw std::runtime_error(
        "the gradient is not finite; are the rewards or the learning rate far too large?");
  if (norm > max_norm) gradient *= max_norm / norm;
}

void share_parameters(Vector& parameters, const Communicator& ranks) {
  ranks.broadcast(std::span(parameters.data(), parameters.size()));
}

}  // namespace deft::learning
