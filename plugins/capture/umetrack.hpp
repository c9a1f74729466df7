#pragma once

#include <deft/services/capture.hpp>
#include <deft/services/entry.hpp>

namespace deft::capture {

/// The hand of a HOT3D user's profile: a left one, with four hinges to a finger and landmarks that
/// are skinned to them.
class UmeTrackHand {
 public:
  explicit UmeTrackHand(const Path& profile);

  /// From an entry of "hand_poses".
  [[nodiscard]] HandPoints points(const Entry& pose, bool left) const;

 private:
  static constexpr int hinges = 4 * human_fingers;
  static constexpr int bones = 2 + 3 * human_fingers;  // Two for the palm come first.

  struct Landmark {
    Vec3 rest;
    std::vector<std::pair<int, float>> weights;  // By bone.
  };

  std::array<Vec3, hinges> pivots_, axes_;
  std::vector<Landmark> landmarks_;
};

}  // namespace deft::capture
