// Where an arm works best, and how it waits above that place.
#pragma once

#include <deft/services/workcell.hpp>

namespace deft::workcell {

struct RestPose {
  Eigen::VectorXf joints;  ///< Those that carry the palm.
  Eigen::Vector2f work_area;
  /// Zero if the arm takes every usual grasp with ease; about 1 if it takes none.
  float cost = 0;
};

/// How far from its base's axis the robot's wrist can be, m.
float reach_of(const Workcell& cell);

/// The clear pose over one of the `work_areas` from which the arm best takes grasps all over it.
/// Earlier areas are preferred. The robot must have one sound limb.
std::optional<RestPose> find_rest_pose(Workcell cell,
                                       const std::vector<Eigen::Vector2f>& work_areas);

}  // namespace deft::workcell
