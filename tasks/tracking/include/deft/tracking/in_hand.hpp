#pragma once

#include <deft/tracking/judge.hpp>

namespace deft::tracking {

/// The object's motion relative to the palm since the Grasp stage was passed, beside the
/// reference's.
class InHandMotion {
 public:
  /// In the wrist's frame.
  struct Change {
    Vec3 shift = Vec3::Zero();
    Quat turn = Quat::Identity();
  };

  /// The reference's whole change.
  static Change demonstrated(const Clip& clip);

  void begin(const Episode& episode);
  /// Returns false until the Grasp stage is passed.
  bool watch(const Episode& episode, const Judge& judge, const State& state);

  [[nodiscard]] const Change& actual() const { return actual_; }
  [[nodiscard]] const Change& wanted() const { return wanted_; }
  /// The most that the wrist has turned, rad.
  [[nodiscard]] float wrist_turn() const { return wrist_turn_; }

 private:
  bool started_ = false;
  Pose first_held_;
  Quat first_wrist_ = Quat::Identity();
  Change actual_, wanted_;
  float wrist_turn_ = 0;
};

/// What both in-hand rules ask: an error within `tolerance`, with the object in the hand alone.
Rule::Status in_hand_status(const Judge& judge, const Vec3& error, float tolerance);

}  // namespace deft::tracking
