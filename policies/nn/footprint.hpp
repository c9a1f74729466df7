// The memory that learning takes, so that too much is refused before any of it is allocated.
#pragma once

#include "network.hpp"

namespace deft::learning {

/// A layer's output is held with its gradient and a copy in the precision of the products.
inline constexpr double copies_of_activations = 3;

/// The outputs of all its layers, for one sample.
double width_of(const Mlp& network);

/// Returns `parameters`. Throws InputError if that many, with their optimiser and `gradients`
/// copies of the gradient, would not fit in memory or in a checkpoint.
int affordable(int parameters, int gradients);

}  // namespace deft::learning
