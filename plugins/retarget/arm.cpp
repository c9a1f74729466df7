#include "arm.hpp"

#include <Eigen/Cholesky>
#include <deft/kinematics.hpp>

namespace deft::retargeting {
namespace {

constexpr float limit_room = 0.08F;  // rad
constexpr float lever = 0.5F;  // m per rad: the paper's 0.25 for rotation over 0.5 for position.
constexpr float damping = 4e-4F;
constexpr float longest_step = 0.4F;  // rad
constexpr float posture_pull = 0.08F;

}  // namespace

Arm::Arm(const Robot& robot) : wrist_(robot.hands.front().wrist) {
  for (int link = robot.hands.front().palm; link >= 0; link = robot.links[link].parent)
    chain_.links.insert(chain_.links.begin(), robot.links[link]);
  for (int index = 0; Link& link : chain_.links) {
    link.parent = index++ - 1;
    if (link.joint >= 0) chain_.joints.push_back(robot.joints[link.joint]);
  }
  rest_ = lower_ = upper_ = Joints(chain_.joints.size());
  for (int joint = 0; joint < size(); ++joint) {
    lower_[joint] = robot.actuators[joint].lower + limit_room;
    upper_[joint] = robot.actuators[joint].upper - limit_room;
    rest_[joint] = robot.joints[joint].rest;
  }
}

Pose Arm::wrist(const Joints& joints) const { return link_poses(chain_, joints).back() * wrist_; }

Arm::Miss Arm::reach(Joints& joints, const Pose& goal, const Joints& posture, int iterations,
                     bool hold_base) const {
  for (int iteration = 0;; ++iteration) {
    const std::vector<Pose> poses = link_poses(chain_, joints);
    const Pose at = poses.back() * wrist_;
    Eigen::Matrix<float, 6, 1> error;
    error << goal.position - at.position,
        lever * rotation_vector(goal.orientation * at.orientation.conjugate());
    if (iteration == iterations || (iteration > 0 && error.norm() < 1e-4F))
      return {error.head<3>().norm(), error.tail<3>().norm() / lever};

    Jacobian columns = jacobian(chain_, poses, static_cast<int>(poses.size()) - 1, at.position);
    columns.bottomRows<3>() *= lever;
    Joints drift = (2 * iteration < iterations ? posture_pull : 0) * (posture - joints);
    const auto lock = [&](int joint) {
      columns.col(joint).setZero();
      drift[joint] = 0;
    };
    const auto solve = [&]() -> Joints {
      Eigen::Matrix<float, 6, 6> gram = columns.lazyProduct(columns.transpose());
      gram.diagonal().array() += damping;
      return drift + columns.transpose() * gram.llt().solve(error - columns * drift);
    };
    if (hold_base) lock(0);
    Joints step = solve();
    for (int joint = 0; joint < size(); ++joint) {
      if (step[joint] == 0 ||
          (step[joint] < 0 ? joints[joint] > lower_[joint] : joints[joint] < upper_[joint]))
        continue;
      lock(joint);
      step = solve();
    }
    step *= longest_step / std::max(longest_step, step.cwiseAbs().maxCoeff());
    joints = (joints + step).cwiseMax(lower_).cwiseMin(upper_);
  }
}

float Arm::lowest_point(const Joints& joints) const {
  const std::vector<Pose> poses = link_poses(chain_, joints);
  float lowest = unlimited;
  for (std::size_t link = 0; link < poses.size(); ++link) {
    if (chain_.links[link].joint < 0) continue;
    for (const Shape& shape : chain_.links[link].shapes) {
      for (const Vec3& corner : shape.corners())
        lowest = std::min(lowest, (poses[link] * corner).z() - shape.radius);
    }
  }
  return lowest;
}

}  // namespace deft::retargeting
