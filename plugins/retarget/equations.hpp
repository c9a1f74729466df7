#pragma once

#include <deft/robot.hpp>
#include <vector>

#include "placement.hpp"

namespace deft::retargeting {

/// A cost over a robot's joints with its gradient and Gauss-Newton curvature, added term by term.
class Equations {
 public:
  explicit Equations(const Robot& robot);

  /// Starts again from no cost.
  void begin(const Joints& joints);
  [[nodiscard]] const Pose& pose(int link) const { return poses_[link]; }
  [[nodiscard]] double cost() const { return cost_; }

  // These cost `weight` times an error's length, not its square, so that outliers count for little.
  void pull(int link, const Vec3& point, const Vec3& goal, float weight);
  void turn(int link, const Vec3& excess_rotation, float weight);
  void close_gap(int link, const Vec3& point, const Vec3& normal, float gap, float weight);

  /// A spring that moves `link` along `normal` by `depth`, away from link `other` if that is not
  /// -1.
  void push(int link, int other, const Vec3& point, const Vec3& normal, float depth,
            float stiffness);
  /// Adds `weight` times the joint's squared distance from `goal`.
  void tie(int joint, float goal, float weight);

  /// The joints after a damped step that stays within the bounds.
  [[nodiscard]] Joints stepped(float damping, const Joints& lower, const Joints& upper) const;

 private:
  struct JacobianColumn {
    int joint;
    Vec3 velocity;
  };

  void add_jacobian(int link, const Vec3& point, float sign);
  void add_length(const Vec3& error, float weight, float rounding);
  void add_spring(const Vec3& error, float stiffness);

  const Robot* robot_;
  std::vector<std::vector<int>> movers_;  ///< Per link, the links above it that have a joint.
  Joints joints_;
  std::vector<Pose> poses_;
  std::vector<Vec3> axes_;  ///< Per link.
  std::vector<JacobianColumn> columns_;
  double cost_ = 0;
  Eigen::VectorXd gradient_;
  Eigen::MatrixXd curvature_;
};

}  // namespace deft::retargeting
