#pragma once

#include <deft/random.hpp>
#include <deft/state.hpp>
#include <span>
#include <vector>

namespace deft {

/// The motion that a joint at `position` adds to its link's origin.
Pose joint_motion(const Joint& joint, float position);

/// Sets every link's pose and velocity from the joints.
void place_links(const Robot& robot, State& state);

/// Sets each follower's position from its leader's.
void apply_couplings(const Robot& robot, std::span<float> positions);

/// Sets each actuator's target to its joint's position.
void targets_at(const Robot& robot, std::span<const float> positions, std::span<float> targets);

/// Sets each follower from its leader, then places the links.
void update_links(const Robot& robot, State& state);

/// World poses of all links. Couplings are not applied.
std::vector<Pose> link_poses(const Robot& robot, std::span<const float> joint_positions);

/// The joints between the world and a link, root first.
std::vector<int> joints_above(const Robot& robot, int link);

/// One column per joint: the velocity, then the angular velocity, that its unit speed gives the
/// point of `link` that is at `point`. Couplings are not applied.
using Jacobian = Eigen::Matrix<float, 6, Eigen::Dynamic>;
Jacobian jacobian(const Robot& robot, std::span<const Pose> poses, int link, const Vec3& point);

/// Uniform within the limits (one turn where there are none), with couplings applied.
std::vector<float> random_joint_positions(const Robot& robot, Random& random);

}  // namespace deft
