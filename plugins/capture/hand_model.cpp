#include "hand_model.hpp"

#include "series.hpp"

namespace deft::capture {
namespace {

constexpr int first_length = 3 * human_fingers;

}  // namespace

HandShape::HandShape(const std::vector<HandPoints>& hands, bool left) : left_(left) {
  const auto median_over = [&](auto measure) {
    std::vector<float> values(hands.size());
    std::ranges::transform(hands, values.begin(), measure);
    return median(values);
  };
  for (int finger = 0; finger < human_fingers; ++finger) {
    for (int axis = 0; axis < 3; ++axis) {
      proportions[3 * finger + axis] = median_over([&](const HandPoints& hand) {
        return wrist_frame(hand, left).to_local(hand[hand_point(finger, 0)])[axis];
      });
    }

    for (int bone = 0; bone < 3; ++bone) {
      proportions[first_length + 3 * finger + bone] = median_over([&](const HandPoints& hand) {
        return (hand[hand_point(finger, bone + 1)] - hand[hand_point(finger, bone)]).norm();
      });
    }
  }
  center_on_palm();
}

HandShape::HandShape(bool left) : left_(left) {
  // clang-format off
  proportions << 27, -28, 10,  89, -28, 0,  95, -4, -3,  86, 19, -1,  75, 38, 3,
                 34, 30, 32,  35, 23, 24,  35, 25, 25,  32, 25, 24,  24, 20, 20;  // mm
  // clang-format on
  proportions /= 1000;
  for (int finger = 0; finger < human_fingers && left; ++finger) proportions[3 * finger + 1] *= -1;
  center_on_palm();
}

void HandShape::center_on_palm() {
  Eigen::Map<Eigen::Matrix<float, 3, human_fingers>> bases(proportions.data());
  wrist_ = -bases.rowwise().mean();
  bases.colwise() += wrist_;
}

void HandShape::scale(float factor) {
  wrist_ *= factor;
  proportions *= factor;
}

Eigen::MatrixXf HandShape::proportion_jacobian(const HandPose& pose) const {
  const HandPoints points = posed(pose).points;
  Eigen::MatrixXf jacobian = Eigen::MatrixXf::Zero(3L * hand_point_count, proportions.size());
  for (int finger = 0; finger < human_fingers; ++finger) {
    for (int joint = 0; joint < 4; ++joint) {
      auto own = jacobian.middleRows<3>(3L * hand_point(finger, joint));
      own.middleCols<3>(3L * finger) = pose.palm.orientation.toRotationMatrix();
      for (int bone = 0; bone < joint; ++bone)
        own.col(first_length + 3 * finger + bone) =
            (points[hand_point(finger, bone + 1)] - points[hand_point(finger, bone)]).normalized();
    }
  }
  return jacobian;
}

PosedHand HandShape::posed(const HandPose& pose) const {
  PosedHand hand;
  hand.jacobian.setZero();
  hand.points[0] = pose.palm * wrist_;
  const float side = left_ ? -1 : 1;
  for (int finger = 0; finger < human_fingers; ++finger) {
    // A thumb starts outwards, and bends across the palm.
    Quat axes = pose.palm.orientation *
                (finger == 0 ? axes_from({0.6F, -0.7F * side, 0.4F}, {0.6F, 0.7F * side, 0.4F})
                             : Quat::Identity());
    hand.points[hand_point(finger, 0)] = pose.palm * base(finger);
    std::array<Vec3, 6> hinges;
    for (int bone = 0; bone < 3; ++bone) {
      for (int way = 0; way < 2; ++way) {
        const Vec3 hinge = way == 0 ? Vec3(-Vec3::UnitY()) : Vec3(side * Vec3::UnitZ());
        hinges[2 * bone + way] = axes * hinge;
        axes *= rotation(hinge, pose.angles[6 * finger + 2 * bone + way]);
      }
      const int end = hand_point(finger, bone + 1);
      hand.points[end] =
          hand.points[end - 1] + axes * Vec3(proportions[first_length + 3 * finger + bone], 0, 0);
      for (int hinge = 0; hinge < 2 * (bone + 1); ++hinge) {
        hand.jacobian.block<3, 1>(3L * end, 6 + 6 * finger + hinge) =
            hinges[hinge].cross(hand.points[end] - hand.points[hand_point(finger, hinge / 2)]);
      }
    }
  }
  for (int point = 0; point < hand_point_count; ++point) {
    hand.jacobian.block<3, 3>(3L * point, 0).setIdentity();
    hand.jacobian.block<3, 3>(3L * point, 3) =
        cross_matrix(pose.palm.position - hand.points[point]);
  }
  return hand;
}

}  // namespace deft::capture
