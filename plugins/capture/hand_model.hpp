// A parametric hand: a rigid palm, and fifteen bones of fixed length that each bend two ways.
#pragma once

#include <deft/services/capture.hpp>

namespace deft::capture {

inline constexpr int bone_count = 3 * human_fingers;
/// For each bone, its bend towards the palm's face and then its bend sideways, rad.
using Angles = Eigen::Matrix<float, 2 * bone_count, 1>;

struct HandPose {
  static constexpr int size = 6 + 2 * bone_count;  ///< A shift, a turn in the world, the angles.

  Pose palm;  ///< The wrist's axes, at the middle of the palm.
  Angles angles = Angles::Zero();
};

/// The fingers' bases in the palm's frame, then the bones' lengths, m.
using Proportions = Eigen::Matrix<float, 3 * human_fingers + bone_count, 1>;

struct PosedHand {
  HandPoints points;
  Eigen::Matrix<float, 3 * hand_point_count, HandPose::size> jacobian;

  [[nodiscard]] auto jacobian_of(int point) const { return jacobian.middleRows<3>(3L * point); }
};

class HandShape {
 public:
  /// The median proportions of some hands.
  HandShape(const std::vector<HandPoints>& hands, bool left);
  /// An adult's, as keypoint estimators mark one.
  explicit HandShape(bool left);

  [[nodiscard]] float palm_length() const { return (base(2) - wrist_).norm(); }
  void scale(float factor);
  [[nodiscard]] PosedHand posed(const HandPose& pose) const;

  /// How a posed hand's points move with the proportions.
  [[nodiscard]] Eigen::MatrixXf proportion_jacobian(const HandPose& pose) const;

  Proportions proportions;

 private:
  [[nodiscard]] Vec3 base(int finger) const { return proportions.segment<3>(3L * finger); }
  void center_on_palm();

  bool left_;
  Vec3 wrist_ = Vec3::Zero();
};

inline Mat3 cross_matrix(const Vec3& v) {
  return Mat3{{0, -v.z(), v.y()}, {v.z(), 0, -v.x()}, {-v.y(), v.x(), 0}};
}

}  // namespace deft::capture
