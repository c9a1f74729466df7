#pragma once

#include <deft/services/reference.hpp>

namespace deft::retargeting {

/// The same path, slowed wherever the robot could not follow it, and at rest at both ends.
/// `durations` holds the least time from each frame to the next, s.
Reference warp_time(const Robot& robot, const Reference& reference, std::vector<float> durations);

}  // namespace deft::retargeting
