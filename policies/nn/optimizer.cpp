#include "optimizer.hpp"

#include <deft/threads.hpp>

#include "compute.hpp"

namespace deft::learning {
namespace {

// Adam's usual beta1, beta2 and epsilon.
constexpr float momentum_decay = 0.9F;
constexpr float second_moment_decay = 0.999F;
constexpr float epsilon = 1e-8F;
constexpr float typical_adam_step = 0.2F;  // Root mean square, in learning rates.

}  // namespace

Optimizer::Optimizer(const std::vector<Slice>& slices, bool muon, Compute compute)
    : momentum(Vector::Zero(slices.back().start + slices.back().size())),
      second_moment(momentum),
      compute_(compute) {
  std::ranges::copy_if(slices, std::back_inserter(orthogonal_), [muon](const Slice& slice) {
    return muon && slice.type == Slice::Type::hidden_matrix;
  });
}

void Optimizer::step(Vector& parameters, const Vector& gradient, float learning_rate) {
  const auto count = static_cast<float>(++steps);
  momentum += (1 - momentum_decay) * (gradient - momentum);
  second_moment += (1 - second_moment_decay) * (gradient.cwiseAbs2() - second_moment);
  update_ =
      momentum.array() * (1 / (1 - std::pow(momentum_decay, count))) /
      ((second_moment.array() * (1 / (1 - std::pow(second_moment_decay, count)))).sqrt() + epsilon);
  parallel_for(static_cast<int>(orthogonal_.size()), [&](int index) {
    const Slice& matrix = orthogonal_[index];
    const int start = matrix.start;
    const std::int64_t outputs = matrix.shape[0];
    const std::int64_t inputs = matrix.shape[1];
    update_.segment(start, matrix.size()) =
        momentum_decay * momentum.segment(start, matrix.size()) +
        (1 - momentum_decay) * gradient.segment(start, matrix.size());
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
