#pragma once

#include <deft/tracking/episode.hpp>

namespace deft::tracking {

/// Makes the noisy, late and perhaps biased readings of the object's pose useful. Until the hand
/// arrives, the object is known to be at rest near its place, so their mean shows where it was put,
/// or else, if that is impossible, how the sensor is biased.
class ObjectFilter {
 public:
  /// `noise` is the standard deviation of the sensed position, m.
  void begin(const Pose& wrist, float max_misplacement, float noise);
  /// Takes a reading of the object at rest in the pose that `frame` of the reference has.
  void add_resting(const Pose& reading, const TrackFrame& frame);
  /// Takes each step's reading.
  void update(const Episode& episode, const Pose& reading, const Pose& wrist);

  /// How far from its place in the reference the object was put, in the world.
  [[nodiscard]] const Vec3& misplacement() const { return misplacement_; }
  /// How the object sits in the hand, less how it does in the reference, in the wrist's frame.
  [[nodiscard]] const Vec3& slip() const { return slip_; }
  [[nodiscard]] const Vec3& twist() const { return twist_; }
  /// The same, averaged over up to a second since the grasp: later, but good to a millimetre or
  /// two.
  [[nodiscard]] const Vec3& mean_slip() const { return mean_slip_; }
  [[nodiscard]] const Vec3& mean_twist() const { return mean_twist_; }

 private:
  float max_misplacement_ = 0;
  float noise_ = 0;
  float count_ = 0;
  Vec3 mean_offset_, mean_turn_;
  Vec3 misplacement_, bias_;
  Vec3 slip_, twist_, mean_slip_, mean_twist_;
  float held_count_ = 0;
  std::array<Pose, pose_latency> wrists_;  ///< Oldest first.
};

}  // namespace deft::tracking
