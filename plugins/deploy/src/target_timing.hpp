// When a log's targets were sent. A row only says what was being held by its time, and an error of
// a millisecond there is one of 1% in the damping.
#pragma once

#include <vector>

#include "servo_fit.hpp"

namespace deft {

struct TargetTiming {
  Eigen::ArrayXd sent;  ///< For each row, when its targets were, if they are new.
  bool usual = false;   ///< For a log of this kind.
};

/// The ways in which a sender at 30 Hz could have made rows at these times.
std::vector<TargetTiming> possible_timings(const Eigen::ArrayXd& times);

/// Where rows are further apart than targets, those between them are interpolated.
std::vector<HeldTarget> held_targets(const TargetTiming& timing, const Eigen::ArrayXd& values);

}  // namespace deft
