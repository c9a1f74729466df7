// Statistics of raw estimates that outliers do not disturb.
#pragma once

#include <deft/services/capture.hpp>

namespace deft::capture {

using Frames = std::vector<Capture::Frame>;

/// As a rotation vector in the world.
inline Vec3 turn_between(const Pose& from, const Pose& to) {
  return rotation_vector(to.orientation * from.orientation.conjugate());
}

/// Zero if there are none.
float median(std::vector<float> values);

/// Each coordinate of each sighting is the median over its neighbours in time. Steady motion passes
/// unchanged.
Frames median_filtered(const Frames& frames);

/// Standard deviations, from the frame-to-frame jitter.
struct Noise {
  explicit Noise(const Capture& capture);

  float points = 0;  ///< Of a keypoint's coordinate, m.
  float rays = 0;    ///< Of a keypoint's pixel, as an angle.
  Vec3 object_position;
  /// Per frame and world axis, since an object's turn may be clear about one and not another.
  std::vector<Vec3> object_turn;
  float rough_object_turn = 0;  ///< What a quarter of the frames exceed on some axis.
};

}  // namespace deft::capture
