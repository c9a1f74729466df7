#include "equations.hpp"

#include <Eigen/Cholesky>
#include <deft/kinematics.hpp>
#include <utility>

namespace deft::retargeting {
namespace {

// Below these, a length's cost is rounded off to a parabola.
constexpr float position_rounding = 0.001F;
constexpr float rotation_rounding = 0.03F;
constexpr double step_limit = 0.3;  // rad

}  // namespace

Equations::Equations(const Robot& robot) : robot_(&robot), axes_(robot.links.size()) {
  for (const Link& link : robot.links) {
    std::vector<int> movers = link.parent < 0 ? std::vector<int>{} : movers_[link.parent];
    if (link.joint >= 0) movers.push_back(static_cast<int>(movers_.size()));
    movers_.push_back(std::move(movers));
  }
}

void Equations::begin(const Joints& joints) {
  joints_ = joints;
  poses_ = link_poses(*robot_, joints);
  for (std::size_t link = 0; link < poses_.size(); ++link) {
    if (const int joint = robot_->links[link].joint; joint >= 0)
      axes_[link] = poses_[link].orientation * robot_->joints[joint].axis;
  }
  cost_ = 0;
  gradient_.setZero(joints.size());
  curvature_.setZero(joints.size(), joints.size());
}

void Equations::add_jacobian(int link, const Vec3& point, float sign) {
  for (const int mover : movers_[link]) {
    const int joint = robot_->links[mover].joint;
    const bool slides = robot_->joints[joint].type == JointType::prismatic;
    columns_.push_back(
        {joint,
         sign * (slides ? axes_[mover] : axes_[mover].cross(point - poses_[mover].position))});
  }
}

void Equations::add_spring(const Vec3& error, float stiffness) {
  for (const auto& [joint, velocity] : columns_) {
    const Vec3 force = stiffness * velocity;
    gradient_[joint] += force.dot(error);
    for (const JacobianColumn& other : columns_)
      curvature_(other.joint, joint) += force.dot(other.velocity);
  }
  columns_.clear();
}

void Equations::add_length(const Vec3& error, float weight, float rounding) {
  const float length = std::sqrt(error.squaredNorm() + square(rounding));
  cost_ += weight * length;
  add_spring(error, weight / length);
}

void Equations::pull(int link, const Vec3& point, const Vec3& goal, float weight) {
  add_jacobian(link, point, 1);
  add_length(point - goal, weight, position_rounding);
}

void Equations::turn(int link, const Vec3& excess_rotation, float weight) {
  for (const int mover : movers_[link]) {
    const int joint = robot_->links[mover].joint;
    if (robot_->joints[joint].type == JointType::revolute)
      columns_.push_back({joint, axes_[mover]});
  }
  add_length(excess_rotation, weight, rotation_rounding);
}

void Equations::close_gap(int link, const Vec3& point, const Vec3& normal, float gap,
                          float weight) {
  add_jacobian(link, point, 1);
  for (JacobianColumn& column : columns_) column.velocity = normal * normal.dot(column.velocity);
  add_length(normal * gap, weight, position_rounding);
}

void Equations::push(int link, int other, const Vec3& point, const Vec3& normal, float depth,
                     float stiffness) {
  add_jacobian(link, point, 1);
  if (other >= 0) add_jacobian(other, point, -1);
  for (JacobianColumn& column : columns_) column.velocity = normal * normal.dot(column.velocity);
  cost_ += stiffness * square(depth) / 2;
  add_spring(-depth * normal, stiffness);
}

void Equations::tie(int joint, float goal, float weight) {
  cost_ += weight * square(joints_[joint] - goal);
  gradient_[joint] += 2 * weight * (joints_[joint] - goal);
  curvature_(joint, joint) += 2 * weight;
}

Joints Equations::stepped(float damping, const Joints& lower, const Joints& upper) const {
  Eigen::MatrixXd curvature = curvature_;
  Eigen::VectorXd gradient = gradient_;
  for (const auto& [follower, leader, ratio, offset] : robot_->couplings) {
    curvature.row(leader) += ratio * curvature.row(follower);
    curvature.col(leader) += ratio * curvature.col(follower);
    curvature.row(follower).setZero();
    curvature.col(follower).setZero();
    gradient[leader] += ratio * std::exchange(gradient[follower], 0);
  }
  curvature.diagonal().array() += damping;
  for (int joint = 0; joint < joints_.size(); ++joint) {
    if (gradient[joint] > 0 ? joints_[joint] <= lower[joint] : joints_[joint] >= upper[joint])
      curvature(joint, joint) = 1e12;  // It stays at the bound that it is pressed against.
  }
  Eigen::VectorXd step = curvature.llt().solve(-gradient);
  step *= step_limit / std::max(step_limit, step.cwiseAbs().maxCoeff());
  Joints moved = (joints_ + step.cast<float>()).cwiseMax(lower).cwiseMin(upper);
  apply_couplings(*robot_, moved);
  return moved;
}

}  // namespace deft::retargeting
