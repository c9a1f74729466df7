#pragma once

#include <deft/robot.hpp>
#include <vector>

namespace deft::retargeting {

using Joints = Eigen::VectorXf;

/// The joints between the base and the wrist, which are the robot's first.
class Arm {
 public:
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

 private:
  Robot chain_;  ///< Only the links up to the palm, which is the last.
  Pose wrist_;
  Joints rest_, lower_, upper_;
};

}  // namespace deft::retargeting
