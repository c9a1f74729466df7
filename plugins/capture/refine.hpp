#pragma once

#include <deft/services/capture.hpp>

namespace deft::capture {

/// A capture's motion, frame for frame, in its world.
struct Motion {
  enum class Basis : unsigned char {
    seen,
    bridged,  ///< Its own estimate is missing or implausible, so it follows its neighbours.
    lost,     ///< It is too far from any good frame, and means nothing.
  };
  struct Frame {
    double seconds = 0;
    HandPoints hand;
    Pose object;  ///< Of the centred object.
    float confidence = 0;
    Basis basis = Basis::lost;
    bool resting = false;
  };

  std::vector<Frame> frames;
  float palm_length = 0;  ///< m
  float penetration = 0;  ///< m
};

/// The capture's object poses are those of `object`, which is null if there is none. `palm_length`
/// is 0 unless it is known. Throws InputError if the hand or the object is hardly ever seen.
Motion refine(const Capture& capture, const Object* object, float palm_length);

}  // namespace deft::capture
