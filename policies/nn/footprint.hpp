// The memory that learning takes, so that too much is refused before any of it is allocated.
#pragma once

namespace deft::learning {

/// A layer's output is held with its gradient and a copy in the precision of the products.
inline constexpr double copies_of_activations = 3;

/// Returns `parameters`. Throws InputError if that many, with their optimiser and `gradients`
/// copies of the gradient, would not fit in memory or in a checkpoint.
int checked_parameter_count(int parameters, int gradients);

}  // namespace deft::learning
