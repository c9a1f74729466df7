// Videos of known motion, and demos with known faults.
#pragma once

#include <deft/random.hpp>
#include <deft/services/capture.hpp>

#include "support.hpp"

namespace deft::test {

Json json_of(const Eigen::Ref<const Eigen::VectorXf>& values);
Json json_of(const Quat& turn);

/// The frames that are not missing.
std::vector<DemoFrame> frames_of(const Path& demo);

/// A demo.json's motion before a still camera, with a hand of capsules and a cluttered table.
struct Filming {
  /// `heading` is where the camera stands, in degrees about the object from behind the hand.
  Filming(const Path& demo, float heading);

  /// Writes video.mp4, camera.json, keypoints.json with a pixel of noise, and first_pose.json with
  /// an error of some millimetres and degrees.
  void write(const Path& folder) const;
  /// Adds the folder depth, of 16-bit images.
  void write_depth(const Path& folder) const;
  /// The arguments with which `deft` makes `folder`/demo of those files.
  [[nodiscard]] std::vector<std::string> arguments(const Path& folder) const;
  /// The share of frames in which that demo has the object within 1 cm and 10 degrees.
  [[nodiscard]] float share_tracked(const Path& folder) const;
  /// The mean distance of its keypoints from the true ones, m.
  [[nodiscard]] float hand_error(const Path& folder) const;

  static constexpr int width = 640;
  static constexpr int height = 480;
  Path source;
  bool left = false;
  Json keys;
  std::vector<DemoFrame> frames;
  Scene scene;
  std::vector<State> states;
  Pinhole camera;
  Pose eye;
};

/// Adds 5 mm of noise and 3 degrees on the object, outliers of 5 to 15 cm, and dropped frames.
Json corrupted(Json demo, Random& random);

}  // namespace deft::test
