#pragma once

#include <cstdint>
#include <deft/services/communicator.hpp>
#include <vector>

#include "slices.hpp"

namespace deft::learning {

/// Adam on a flat vector. With `muon`, the hidden matrices follow Muon instead:
/// their momentum, orthogonalised, and scaled to the size of a typical Adam step.
class Optimizer {
 public:
  /// `slices` cover the vector, in order.
  Optimizer(const std::vector<Slice>& slices, bool muon, Compute compute = {});

  void step(Vector& parameters, const Vector& gradient, float learning_rate);

  Vector momentum;
  Vector second_moment;  ///< The running mean of the squared gradient.
  std::int64_t steps = 0;

 private:
  std::vector<Slice> orthogonal_;
  Compute compute_;
  Vector update_;
};

/// Sums `gradient` over the ranks.
void share_gradient(Vector& gradient, const Communicator& ranks);
/// Throws if it is not finite.
void clip_gradient(Vector& gradient, float max_norm);
/// Gives every rank the leader's parameters. Equal updates would do the same, but for processors
/// that round differently.
void share_parameters(Vector& parameters, const Communicator& ranks);

}  // namespace deft::learning
