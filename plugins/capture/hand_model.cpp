#include "hand_model.hpp"

#include "series.hpp"

namespace deft::capture {

HandShape::HandShape(const std::vector<HandPoints>& hands, bool left) : left_(left), wrist_(Vec3::Zero()) {
  const auto median_over = [&](auto measure) {
    std::vector<float> values(hands.size());
    std::ranges::transform(hands, values.begin(), measure);
    return median(values);
  };
  for (int finger = 0; finger < human_fingers; ++finger) {
    for (int axis = 0; axis < 3; ++axis) {
      bases_[finger][axis] = median_over([&](const HandPoints& hand) {
        return wrist_frame(hand, left).to_local(hand[hand_point(finger, 0)])[axis];
      });
    }
    wrist_ -= bases_[finger] / human_fingers;
    for (int bone = 0; bone < 3; ++bone) {
      lengths_[3 * finger + bone] = median_over([&](const HandPoints& hand) {
        return (hand[hand_point(finger, bone + 1)] - hand[hand_point(finger, bone)]).norm();
      });
    }
  }
  for (Vec3& base : bases_) base += wrist_;
}

void HandShape::scale(float factor) {
  wrist_ *= factor;
  for (Vec3& base : bases_) base *= factor;
  for (float& length : lengths_) length *= factor;
}

PosedHand HandShape::posed(const HandPose& pose) const {
  PosedHand hand;
  hand.slopes.setZero();
  hand.points[0] = pose.palm * wrist_;
  const float side = left_ ? -1 : 1;
  for (int finger = 0; finger < human_fingers; ++finger) {
    // A thumb starts outwards, and bends across the palm.
    Quat axes = pose.palm.orientation *
                (finger == 0 ? axes_from({0.6F, -0.7F * side, 0.4F}, {0.6F, 0.7F * side, 0.4F}) : Quat::Identity());
    hand.points[hand_point(finger, 0)] = pose.palm * bases_[finger];
    std::array<Vec3, 6> hinges;
    for (int bone = 0; bone < 3; ++bone) {
      for (int way = 0; way < 2; ++way) {
        const Vec3 hinge = way == 0 ? Vec3(-Vec3::UnitY()) : Vec3(side * Vec3::UnitZ());
        hinges[2 * bone + way] = axes * hinge;
        axes *= rotation(hinge, pose.angles[6 * finger + 2 * bone + way]);
      }
      const int end = hand_point(finger, bone + 1);
      hand.points[end] = hand.points[end - 1] + axes * Vec3(lengths_[3 * finger + bone], 0, 0);
      for (int hinge = 0; hinge < 2 * (bone + 1); ++hinge) {
        hand.slopes.block<3, 1>(3L * end, 6 + 6 * finger + hinge) =
            hinges[hinge].cross(hand.points[end] - hand.points[hand_point(finger, hinge / 2)]);
      }
    }
  }
  for (int point = 0; point < hand_point_count; ++point) {
    hand.slopes.block<3, 3>(3L * point, 0).setIdentity();
    hand.slopes.block<3, 3>(3L * point, 3) = cross_matrix(pose.palm.position - hand.points[point]);
  }
  return hand;
}

}  // namespace deft::capture
