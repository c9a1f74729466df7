// The stages that an episode passes. docs/pick_up.md defines them.
#pragma once

#include "episode.hpp"

namespace deft::tracking {

class Judge {
 public:
  void begin(const State& state);
  /// Follows each physics step.
  void watch(const Episode& episode, const State& state);

  [[nodiscard]] float position_error() const { return position_error_; }
  [[nodiscard]] float angle_error() const { return angle_error_; }
  /// Whether any link of the finger touches the object.
  [[nodiscard]] bool touching(int finger) const { return (touching_ >> finger & 1U) != 0; }
  /// Whether the thumb and another finger do.
  [[nodiscard]] bool pinching() const { return touching(0) && touching_ > 1; }
  /// The hand's summed normal force on the object, N.
  [[nodiscard]] float grip_force() const { return grip_force_; }
  /// Once it has, the episode cannot succeed.
  [[nodiscard]] bool strayed() const { return strayed_; }
  [[nodiscard]] bool succeeded() const { return ended_within(strict_tolerance); }

  void report(Json& episode) const;
  /// The episodes' reports must also hold "demo".
  static void summarize(const std::vector<Json>& episodes, Json& summary);
  [[nodiscard]] const char* stage() const;

 private:
  static constexpr float strict_tolerance = 0.03F;
  static constexpr float relaxed_tolerance = 0.05F;

  [[nodiscard]] bool ended_within(float tolerance) const {
    return grasped_ && !strayed_ && finished_ && end_error_ <= tolerance;
  }
  void feel(const Episode& episode, const State& state);

  Vec3 start_ = Vec3::Zero();
  float position_error_ = 0;
  float angle_error_ = 0;
  unsigned touching_ = 0;
  float grip_force_ = 0;
  bool reached_ = false;
  bool grasped_ = false;
  bool strayed_ = false;
  bool finished_ = false;
  float end_error_ = 0;
  int held_steps_ = 0;
  float grip_sum_ = 0;
  float needed_grip_ = 0;
};

}  // namespace deft::tracking
