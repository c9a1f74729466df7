#include "model.hpp"

#include <deft/kinematics.hpp>

#include "envelope.hpp"

namespace deft::urdf_robot {

int Model::leader_of(int joint) const {
  const auto coupling = std::ranges::find(robot.couplings, joint, &Coupling::follower);
  return coupling == robot.couplings.end() ? joint : coupling->leader;
}

std::vector<int> Model::arm_joints() const {
  constexpr std::size_t least_joints = 3;
  constexpr float least_length = 0.25F;  // m
  std::vector<int> joints;
  if (!robot.hands.empty()) joints = joints_above(robot, robot.hands.front().palm);
  for (int link = 0; robot.hands.empty() && link < std::ssize(robot.links); ++link) {
    float length = 0;
    for (int above = link; robot.links[above].parent >= 0; above = robot.links[above].parent) {
      if (!joints_above(robot, robot.links[above].parent).empty())
        length += robot.links[above].origin.position.norm();
    }
    if (std::vector<int> chain = joints_above(robot, link);
        length > least_length && chain.size() > joints.size())
      joints = std::move(chain);
  }
  return joints.size() < least_joints ? std::vector<int>{} : joints;
}

Geometry Model::body_geometry(int link) const {
  const std::vector<Pose> poses = link_poses(robot, open_pose);
  Geometry all;
  for (int other = 0; other < std::ssize(geometry); ++other) {
    if (body_of(other) == body_of(link))
      all.add(geometry[other], other == link ? Pose{} : poses[link].inverse() * poses[other]);
  }
  return all;
}

std::vector<float> Model::towards_middle(std::vector<float> from, float share) const {
  for (std::size_t index = 0; index < from.size(); ++index) {
    const Joint& joint = robot.joints[index];
    from[index] = std::lerp(from[index], (joint.lower + joint.upper) / 2, share);
  }
  apply_couplings(robot, from);
  return from;
}

void survey(Model& model) {
  for (const Joint& joint : model.robot.joints)
    model.open_pose.push_back(std::clamp(0.F, joint.lower, joint.upper));
  apply_couplings(model.robot, model.open_pose);
  for (int link = 0; link < std::ssize(model.geometry); ++link) {
    if (model.body_of(link) != link) continue;
    if (const Geometry geometry = model.body_geometry(link); !geometry.empty())
      model.envelopes[link] = envelope_of(geometry);
  }
}

}  // namespace deft::urdf_robot
