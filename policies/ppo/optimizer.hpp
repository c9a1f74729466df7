#pragma once

#include <cstdint>
#include <vector>

#include "network.hpp"

namespace deft::learning {

/// Adam on a flat vector. The weights of the layers listed as `orthogonal` follow Muon instead:
/// their momentum, orthogonalised, and scaled to the size of a typical Adam step.
class Optimizer {
 public:
  Optimizer(int size, std::vector<Mlp::Layer> orthogonal);

  void step(Vector& parameters, const Vector& gradient, float learning_rate);

  Vector momentum;
  Vector energy;  ///< The running mean of the squared gradient.
  std::int64_t steps = 0;

 private:
  std::vector<Mlp::Layer> orthogonal_;
  Vector update_;
};

}  // namespace deft::learning
