// What one episode of following a reference is, and what can be sensed of it.
#pragma once

#include <deft/sensor.hpp>

#include "clips.hpp"

namespace deft::tracking {

inline constexpr int max_action_delay = 3;  ///< Control steps.
inline constexpr int pose_latency = 2;
inline constexpr float max_misplacement = 0.01F;  ///< Of the object on the table, per axis, m.
/// The object must still be at its goal this many steps after the reference ends.
inline constexpr int final_hold = 15;

/// The draws that an actor cannot see.
struct Conditions {
  float mass = 0;
  float friction_scale = 1;
  Vec3 center_offset = Vec3::Zero();
  Vec3 misplacement = Vec3::Zero();
  int delay = 0;
};

struct Episode {
  const Clip* clip = nullptr;
  const Track* track = nullptr;
  int start = 0;
  int frame = 0;
  Conditions conditions;

  [[nodiscard]] const TrackFrame& ahead(int frames) const { return (*track)[frame + frames]; }
  [[nodiscard]] const Anatomy& anatomy() const { return clip->anatomy; }

  /// Draws Dex-X's randomisation, and puts the robot and the object where `start` has them.
  void set_up(State& state, Dynamics& dynamics, Random& random);
};

/// The two sensors, with Dex-X's noise. An actor learns of the object only through these.
class Senses {
 public:
  Senses(const Catalog& catalog, const Scene& scene, bool biased);

  void reset(const State& state, Random& random);
  void update(const State& state, Random& random);
  /// Takes another reading of the object's pose only.
  void look(const State& state, Random& random) { pose_.update(state, random); }

  [[nodiscard]] std::span<const float> touch() const { return touch_[reading_]; }
  /// Without the noise: for rewards and critics.
  [[nodiscard]] std::span<const float> true_touch() const { return touch_[averaged_]; }
  [[nodiscard]] Pose object_pose() const;

 private:
  MountedSensor touch_, pose_;
  MountedSensor::Handle reading_, averaged_, position_, orientation_;
};

/// Holds the last few commands back, as the real robot's control loop does.
class DelayLine {
 public:
  /// `past(age)` gives the command of `age` steps before the first.
  template <class Past>
  void fill(Past past) {
    for (int age = 1; age <= max_action_delay; ++age) commands_[age - 1] = past(age);
  }
  /// Takes this step's command, and returns that of `delay` steps ago.
  const Values& pass(const Values& command, int delay) {
    std::rotate(commands_.begin(), commands_.end() - 1, commands_.end());
    commands_[0] = command;
    return commands_[delay];
  }

 private:
  std::array<Values, max_action_delay + 1> commands_;
};

}  // namespace deft::tracking
