#pragma once

#include "carry.hpp"

namespace deft::retargeting {

/// Smooths a long carry's grasp in the object's frame. Fingers that copy a recording's jitter for
/// long walk the object out of the hand. Returns the least time from each frame to the next, s,
/// in which fingers can turn the object as the person's do.
std::vector<float> smooth_grasp(Demo& alone, const Carry& carry);

}  // namespace deft::retargeting
