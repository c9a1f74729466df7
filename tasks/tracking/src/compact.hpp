// What the fast recipe and the baselines share: a short observation in the wrist's frame, the
// rewards, and where training episodes start and end. They differ in their actions.
#pragma once

#include <deft/tracking/control_scheme.hpp>

#include "object_filter.hpp"

namespace deft::tracking {

/// A command is aimed this many steps ahead: half of its own, and the mean delay.
inline constexpr int lead = 2;

/// The wrist's axes. A left hand's are mirrored, so that one policy serves both hands.
class HandAxes {
 public:
  HandAxes(const Quat& wrist, bool left) : axes_(wrist), mirror_(1, left ? -1 : 1, 1) {}

  [[nodiscard]] Vec3 mirrored(const Vec3& local) const { return mirror_.cwiseProduct(local); }
  [[nodiscard]] Vec3 mirrored_turn(const Vec3& local) const {
    return mirror_.y() * mirrored(local);
  }
  [[nodiscard]] Vec3 vector(const Vec3& world) const { return mirrored(axes_.transpose() * world); }
  [[nodiscard]] Vec3 turn(const Vec3& world) const { return mirror_.y() * vector(world); }
  [[nodiscard]] Vec3 world_vector(const Vec3& local) const { return axes_ * mirrored(local); }
  [[nodiscard]] Vec3 world_turn(const Vec3& local) const {
    return mirror_.y() * world_vector(local);
  }

 private:
  Mat3 axes_;
  Vec3 mirror_;
};

inline HandAxes reference_axes(const Episode& episode, int ahead) {
  return {episode.ahead(ahead).wrist.pose.orientation, episode.anatomy().hand.left};
}

inline Eigen::Map<Values> values(std::span<float> room) { return {room.data(), std::ssize(room)}; }
inline Eigen::Map<const Values> values(std::span<const float> room) {
  return {room.data(), std::ssize(room)};
}

/// Turns wanted positions into targets that follow `frame`'s motion, within the command ranges.
void aim(const Anatomy& anatomy, const TrackFrame& frame, Values& command);

// The parts of the observation that need no sensor, and so also serve a student.
void observe_errors(const HandStep& now, const HandAxes& axes, Recorder& out);
void observe_reference_fingers(const HandStep& now, Recorder& out);
void observe_reference_motion(const HandStep& now, const HandAxes& axes, Recorder& out);
/// How far the reference has come, from 0 to 1.
float phase_of(const Episode& episode);

class Compact : public ControlScheme {
 public:
  explicit Compact(const Options& options);

  void advance(const HandStep& now) override;
  void observe(const HandStep& now, Recorder& out) const override;
  void observe_privileged(const HandStep& now, Recorder& out) const override;
  void reward(const HandStep& now, Recorder& terms) const override;
  [[nodiscard]] int choose_start(const Track& track, Random& random) const override;
  [[nodiscard]] Outcome training_outcome(const HandStep& now) const override;

 protected:
  void begin_sensing(const Episode& episode, Senses& senses, const State& state, Random& random);
  [[nodiscard]] const ObjectFilter& filter() const { return filter_; }
  /// The part of the last action that the policy is shown.
  [[nodiscard]] virtual std::span<const float> shown_action(const Anatomy& anatomy) const = 0;
  /// How far the last action was from replaying the reference.
  [[nodiscard]] virtual float correction() const = 0;

 private:
  float first_share_, late_share_, retry_share_;
  int late_margin_, phase_waves_;

  ObjectFilter filter_;
  int lost_at_ = -1;  ///< The frame in which the last episode lost the object, if it did.
};

}  // namespace deft::tracking
