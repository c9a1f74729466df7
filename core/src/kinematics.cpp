#include <algorithm>
#include <deft/kinematics.hpp>

namespace deft {
namespace {

Pose place(const Robot& robot, const Link& link, const Pose& parent,
           std::span<const float> positions) {
  const Pose origin = parent * link.origin;
  return link.joint < 0 ? origin
                        : origin * joint_motion(robot.joints[link.joint], positions[link.joint]);
}

}  // namespace

Pose joint_motion(const Joint& joint, float position) {
  if (joint.type == JointType::prismatic) return {joint.axis * position};
  return {Vec3::Zero(), rotation(joint.axis, position)};
}

void apply_couplings(const Robot& robot, std::span<float> positions) {
  for (const auto& [follower, leader, ratio, offset] : robot.couplings)
    positions[follower] = ratio * positions[leader] + offset;
}

void targets_at(const Robot& robot, std::span<const float> positions, std::span<float> targets) {
  std::ranges::transform(robot.actuators, targets.begin(),
                         [&](const Actuator& servo) { return positions[servo.joint]; });
}

void update_links(const Robot& robot, State& state) {
  apply_couplings(robot, state.joint_positions);
  for (const Coupling& coupling : robot.couplings) {
    state.joint_velocities[coupling.follower] =
        coupling.ratio * state.joint_velocities[coupling.leader];
  }
  place_links(robot, state);
}

void place_links(const Robot& robot, State& state) {
  const BodyState world;
  for (std::size_t index = 0; index < robot.links.size(); ++index) {
    const Link& link = robot.links[index];
    const BodyState& parent = link.parent < 0 ? world : state.links[link.parent];
    BodyState& body = state.links[index];
    body.pose = place(robot, link, parent.pose, state.joint_positions);
    body.velocity = parent.velocity_at(body.pose.position);
    body.angular_velocity = parent.angular_velocity;
    if (link.joint < 0) continue;
    const Joint& joint = robot.joints[link.joint];
    (joint.type == JointType::prismatic ? body.velocity : body.angular_velocity) +=
        body.pose.orientation * joint.axis * state.joint_velocities[link.joint];
  }
}

std::vector<Pose> link_poses(const Robot& robot, std::span<const float> joint_positions) {
  std::vector<Pose> poses;
  poses.reserve(robot.links.size());
  for (const Link& link : robot.links) {
    poses.push_back(
        place(robot, link, link.parent < 0 ? Pose{} : poses[link.parent], joint_positions));
  }
  return poses;
}

std::vector<int> joints_above(const Robot& robot, int link) {
  std::vector<int> joints;
  for (; link >= 0; link = robot.links[link].parent) {
    if (robot.links[link].joint >= 0) joints.insert(joints.begin(), robot.links[link].joint);
  }
  return joints;
}

Jacobian jacobian(const Robot& robot, std::span<const Pose> poses, int link, const Vec3& point) {
  Jacobian columns = Jacobian::Zero(6, std::ssize(robot.joints));
  for (; link >= 0; link = robot.links[link].parent) {
    const int joint = robot.links[link].joint;
    if (joint < 0) continue;
    const Vec3 axis = poses[link].orientation * robot.joints[joint].axis;
    if (robot.joints[joint].type == JointType::prismatic) {
      columns.col(joint).head<3>() = axis;
    } else {
      columns.col(joint) << axis.cross(point - poses[link].position), axis;
    }
  }
  return columns;
}

std::vector<float> random_joint_positions(const Robot& robot, Random& random) {
  std::vector<float> positions;
  positions.reserve(robot.joints.size());
  for (const Joint& joint : robot.joints) {
    positions.push_back(std::isfinite(joint.upper - joint.lower)
                            ? random.uniform(joint.lower, joint.upper)
                            : random.uniform(-pi, pi));
  }
  apply_couplings(robot, positions);
  return positions;
}

}  // namespace deft
