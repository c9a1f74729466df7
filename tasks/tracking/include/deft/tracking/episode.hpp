// What one episode of following a reference is, and what can be sensed of it.
#pragma once

#include <deft/sensor.hpp>
#include <deft/tracking/clips.hpp>

namespace deft::tracking {

inline constexpr int max_action_delay = 3;  ///< Control steps.
inline constexpr int pose_latency = 2;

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

/// An episode as one hand sees it.
struct Episode {
  const Clip* clip = nullptr;
  const Augmentation* augmentation = nullptr;
  int hand = 0;
  int start = 0;
  int frame = 0;
  Conditions conditions{};

  [[nodiscard]] Episode for_hand(int other) const {
    Episode seen = *this;
    seen.hand = other;
    return seen;
  }
  [[nodiscard]] const Track& track() const { return augmentation->tracks[hand]; }
  /// That of the hand which comes to the object first.
  [[nodiscard]] const Track& first_track() const { return augmentation->tracks.front(); }
  /// The reference, `frames` from now.
  [[nodiscard]] const TrackFrame& ahead(int frames) const { return track()[frame + frames]; }
  /// Where the reference has one of the clip's bodies now.
  [[nodiscard]] const Pose& wanted_pose(int body) const {
    const std::vector<Pose>& path = augmentation->paths[body];
    return path[std::min<std::size_t>(frame, path.size() - 1)];
  }
  [[nodiscard]] const Anatomy& anatomy() const { return clip->limbs[hand]; }
  /// The share of its misplacement that the object is expected to have left, `frames` from now.
  /// The hand goes to where it is, and then carries it back onto the reference's path.
  [[nodiscard]] float misplacement_left(int frames) const {
    constexpr float from = 10;  // Frames after the grasp, by when the object is off the table.
    constexpr float until = 30;
    return 1 - ramp(static_cast<float>(frame + frames - first_track().grasp()), from, until);
  }

  /// Draws Dex-X's randomisation, and puts the robot and the object where `start` has them.
  void set_up(State& state, Dynamics& dynamics, Random& random);
};

/// The two sensors, with Dex-X's noise. An actor learns of the object only through these.
class Senses {
 public:
  /// Only touch that is `directional` may be asked for its direction.
  Senses(const Catalog& catalog, const Scene& scene, bool biased, bool directional);

  void reset(const State& state, Random& random);
  void update(const State& state, Random& random);
  /// Takes another reading of the object's pose only.
  void look(const State& state, Random& random) { pose_.update(state, random); }

  [[nodiscard]] std::span<const float> touch(const Anatomy& limb) const {
    return touch_[reading_].subspan(limb.first_finger, limb.hand.fingers.size());
  }
  /// The unit direction of the force on a pad, in its frame; zero without touch.
  [[nodiscard]] Vec3 touch_direction(const Anatomy& limb, int finger) const {
    return touch_.vector(direction_, limb.first_finger + finger);
  }
  /// Without the noise: for rewards and critics.
  [[nodiscard]] std::span<const float> true_touch(const Anatomy& limb) const {
    return touch_[averaged_].subspan(limb.first_finger, limb.hand.fingers.size());
  }
  [[nodiscard]] Pose object_pose() const;
  /// The standard deviation of that position along each axis, as the sensor has it, m.
  [[nodiscard]] float position_noise() const { return position_noise_; }

 private:
  Senses(const Catalog& catalog, const Scene& scene, bool directional, const Options& pose);

  MountedSensor touch_, pose_;
  MountedSensor::Handle direction_, reading_, averaged_, position_, orientation_;
  float position_noise_;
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
