// For testing a rule: episodes that are acted out with no physics and no policy.
#pragma once

#include <deft/task.hpp>
#include <deft/tracking/episode.hpp>
#include <functional>

namespace deft::tracking {

/// Returns the score of an episode of a TrackingEnv's first demo. At each step, the robot and the
/// object are put where the reference has them, and each hand that holds the object pinches it.
/// `change` then sees that state, before the judge does.
float act_out(const Task& task, const std::function<void(const Episode&, State&)>& change = {});

}  // namespace deft::tracking
