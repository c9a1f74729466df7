#pragma once

#include "keyframes.hpp"

namespace deft::trackers {

/// Bundle adjustment: moves all keyframes' poses until each one's landmarks, which stay on the
/// mesh, are where the others see them. With the edges and depths, that takes out drift.
/// `first` is what is known of the first keyframe's pose.
void adjust_bundle(const Model& model, Keyframes& keyframes, const Prior& first, int iterations);

}  // namespace deft::trackers
