// An arm's inverse kinematics.
#pragma once

#include <Eigen/Cholesky>
#include <deft/kinematics.hpp>
#include <vector>

namespace deft {

/// The joint motion that best gives a motion of the hand, and stays bounded near a singularity.
class DampedLeastSquares {
 public:
  using Twist = Eigen::Matrix<float, 6, 1>;

  /// `damping` is added to the diagonal of J J^T.
  DampedLeastSquares(Jacobian jacobian, float damping);

  /// The motion that gives `twist` and is otherwise nearest to `preferred`.
  [[nodiscard]] Eigen::VectorXf solve(const Twist& twist, const Eigen::VectorXf& preferred) const;
  /// A column of joint motion for each unit component of the twist.
  [[nodiscard]] Eigen::Matrix<float, Eigen::Dynamic, 6> pseudoinverse() const;

 private:
  Jacobian jacobian_;
  Eigen::LLT<Eigen::Matrix<float, 6, 6>> gram_;
};

/// What a joint accelerates while the others stand still, without its armature: kg m^2, or kg.
double carried_inertia(const Robot& robot, std::span<const Pose> poses, int joint);

/// The joints between the base and the wrist, which are the robot's first.
class Arm {
 public:
  using Joints = Eigen::VectorXf;

  explicit Arm(const Robot& robot);

  [[nodiscard]] int size() const { return static_cast<int>(rest_.size()); }
  [[nodiscard]] const Joints& rest() const { return rest_; }
  /// The command range, less room for a policy's corrections.
  [[nodiscard]] const Joints& lower() const { return lower_; }
  [[nodiscard]] const Joints& upper() const { return upper_; }
  [[nodiscard]] Pose wrist(const Joints& joints) const;
  [[nodiscard]] const Vec3& base() const { return chain_.links.front().origin.position; }

  struct Miss {
    float position = 0;  ///< m
    float rotation = 0;  ///< rad
  };
  /// Moves `joints` so that the wrist comes to `goal`. What freedom is left goes towards `posture`.
  Miss reach(Joints& joints, const Pose& goal, const Joints& posture, int iterations,
             bool hold_base = false) const;
  /// The height of the lowest point of the links that move.
  [[nodiscard]] float lowest_point(const Joints& joints) const;
  /// Zero with room at every limit, and 1 for each joint that is at one.
  [[nodiscard]] float crowding(const Joints& joints) const;
  /// Zero where the wrist can move freely every way, and 1 at a singularity.
  [[nodiscard]] float singularity(const Joints& joints) const;

 private:
  /// Its rows for rotation are weighted as the error's are.
  [[nodiscard]] Jacobian wrist_jacobian(const std::vector<Pose>& poses) const;

  Robot chain_;  ///< Only the links up to the palm, which is the last.
  Pose wrist_;
  Joints rest_, lower_, upper_;
};

}  // namespace deft
