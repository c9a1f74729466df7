#pragma once

#include <deft/services/reference.hpp>
#include <vector>

namespace deft::tracking {

using Values = Eigen::VectorXf;
using PerFinger = Eigen::Matrix<float, human_fingers, 1>;

/// The Grasp stage asks for the object this far off the table, m.
inline constexpr float least_lift = 0.02F;

/// Where a limb's parts are, for looking up at every step. Indices are the limb's own.
struct Anatomy : workcell::Limb {
  explicit Anatomy(const Limb& limb);

  /// The limb's share of values that the whole robot has one of per joint.
  template <class Items>
  [[nodiscard]] auto own(Items& per_joint) const {
    return std::span(per_joint).subspan(first_joint, robot.joints.size());
  }
  [[nodiscard]] const BodyState& link(const State& state, int index) const {
    return state.links[first_link + index];
  }
  [[nodiscard]] BodyState wrist(const State& state) const;

  Hand hand;
  int arm_joints = 0;
  int finger_joints = 0;
  std::vector<int> finger_of_link;   ///< -1 for the arm and the palm.
  std::vector<int> finger_of_joint;  ///< Per finger joint.
  std::vector<Keypoint> keypoints;
};

/// One frame of a reference, with all that rewards, observations and actions need of it.
struct TrackFrame {
  Values joints, speeds;
  BodyState wrist, object;
  float holding = 0;  ///< From 0 while the hand leaves the object alone to 1 while it works on it.
  /// From 1 in a grasp to 0 where the fingers press from one side, and a squeeze would only push.
  float opposition = 1;
  bool lifted = false;  ///< Whether the object is high enough for the Grasp stage.

  /// Arm joint motion per unit shift, then per unit turn, of the hand about its fingertips.
  Eigen::Matrix<float, Eigen::Dynamic, 6> inverse_jacobian;
  /// Per finger joint, the change of target that presses its pad onto the object with 1 N.
  Values squeeze;
  PerFinger pad_gaps = PerFinger::Zero();       ///< From each pad's surface to the object's, m.
  PerFinger tip_distances = PerFinger::Zero();  ///< From each fingertip to the object, m.
  /// The object's normal under each pad, in the wrist's frame.
  Eigen::Matrix<float, 3, human_fingers> normals = Eigen::Matrix<float, 3, human_fingers>::Zero();

  Eigen::Matrix3Xf keypoints, keypoint_velocities;  ///< Empty unless asked for.

  /// The object in the wrist's frame.
  [[nodiscard]] Pose held() const { return wrist.pose.inverse() * object.pose; }
};

/// 1 for a pad that lies on the object in the reference, 0 for one that is well clear.
inline float pressing(const TrackFrame& frame, int finger) {
  constexpr float on_it = 0.003F;  // m
  constexpr float clear = 0.012F;
  return 1 - ramp(frame.pad_gaps[finger], on_it, clear);
}

/// One limb's part in a reference.
class Track {
 public:
  /// `hand` is the demo's hand that the limb follows.
  Track(const Scene& scene, const Anatomy& anatomy, int hand, const Reference& reference,
        bool with_keypoints);

  /// Before the start and after the end, the reference stands still.
  const TrackFrame& operator[](int frame) const { return frames_[std::clamp(frame, 0, last())]; }
  [[nodiscard]] int last() const { return static_cast<int>(frames_.size()) - 1; }
  /// The first frame in which a pad touches the object.
  [[nodiscard]] int first_contact() const { return first_contact_; }
  /// The first frame in which the grasp is closed.
  [[nodiscard]] int grasp() const { return grasp_; }

  /// For a motion that need not be a grasp: finds each frame's `opposition`.
  void measure_opposition(int fingers);

 private:
  void differentiate();

  std::vector<TrackFrame> frames_;
  int first_contact_ = 0;
  int grasp_ = 0;
};

}  // namespace deft::tracking
