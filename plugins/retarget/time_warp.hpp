#pragma once

#include <deft/services/reference.hpp>

namespace deft::retargeting {

/// The same path, slowed wherever the robot could not follow it, and at rest at both ends.
Reference warp_time(const Robot& robot, const Reference& reference);

}  // namespace deft::retargeting
