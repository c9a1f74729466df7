// One joint's servo in continuous time, and the damping with which it explains a log.
#pragma once

#include <Eigen/Core>
#include <vector>

namespace deft {

struct ServoModel {
  double kp = 0, kd = 0, effort = 0;
  double inertia = 0, damping = 0, friction = 0;  ///< The joint's own.
};

/// A target, which is held from `time` until the next.
struct HeldTarget {
  double time = 0;
  double value = 0;
};

struct JointLog {
  Eigen::ArrayXd times, positions;
  std::vector<HeldTarget> targets;  ///< The first is held from the start.
};

/// The positions at the log's times.
Eigen::ArrayXd replay(const ServoModel& servo, const JointLog& log);

struct ServoFit {
  double kd = 0;
  double squared_error = 0;  ///< Summed over the rows.
};

/// The kd, within `widest_factor` of the model's, that fits best. The inertia is fitted with it,
/// since an error there would otherwise pass for one of timing.
ServoFit fit_damping(const ServoModel& servo, const JointLog& log, double widest_factor);

}  // namespace deft
