#pragma once

#include "fit.hpp"

namespace deft::capture {

/// Hand networks put hidden fingertips at the object's outline, where they could not hold it. For
/// each time in which the object is in the air in such a hand, this gives the states the nearest
/// contacts that oppose each other. `up` is in the capture's world, or empty if no table is known.
void complete_grasps(const HandShape& shape, const Object& object, const std::optional<Vec3>& up,
                     std::vector<FrameState>& states);

}  // namespace deft::capture
