// Videos of known motion, for benchmarks and tests.
#pragma once

#include <deft/services/capture.hpp>

namespace deft::bench {

/// A demo's motion before a still camera, with a hand of capsules and a cluttered table.
struct FilmSet {
  /// `heading` is where the camera stands, in degrees about the object from behind the hand.
  FilmSet(std::vector<DemoFrame> motion, bool left, const CenteredObject& handled, float heading);

  /// Writes video.mp4, camera.json, keypoints.json with a pixel of noise, and first_pose.json with
  /// an error of some millimetres and degrees.
  void film(const Catalog& catalog, const Path& folder) const;

  static constexpr int width = 640;
  static constexpr int height = 480;
  bool left;
  std::vector<DemoFrame> frames;
  Scene scene;  ///< Its first object is the one handled.
  std::vector<State> states;
  Pinhole camera;
  Pose eye;
};

}  // namespace deft::bench
