// Rough poses, for patches to confirm or refute.
#pragma once

#include "../two_way_tracker.hpp"
#include "keyframes.hpp"

namespace deft::trackers {

/// From the optical flow of the course's anchors. `view` is the window's of the new picture.
std::optional<Pose> guess_from_flow(const Course& course, const Window& window, const View& view,
                                    const Pose& predicted);

/// From SIFT features anywhere in the picture; the likeliest first.
std::vector<Pose> guess_from_features(const Model& model, Keyframes& keyframes,
                                      const Picture& picture);

}  // namespace deft::trackers
