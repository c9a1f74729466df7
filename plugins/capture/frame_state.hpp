// One frame's unknowns, and the terms of the fit that tie them to the frames before.
#pragma once

#include <span>

#include "banded.hpp"
#include "hand_model.hpp"

namespace deft::capture {

/// What the object is doing between a frame and the one before.
enum class Phase : unsigned char { unknown, resting, held };

struct FrameState {
  /// Where each fingertip is to be, in the object's frame.
  using Grip = std::array<std::optional<Vec3>, human_fingers>;

  HandPose hand;
  Pose object;
  Phase phase = Phase::unknown;
  Grip grip{};
  float firmness = 0;  ///< Of the grip, up to 1.
};

/// A frame's values: the hand's, then the object's shift and turn.
inline constexpr int object_column = HandPose::size;
inline constexpr int frame_width = HandPose::size + 6;

void move(FrameState& state, const Eigen::VectorXf& step);

// Both terms return their cost, and add their rows from frame `first` on unless `equations` is
// null.

/// Second differences, which unlike Dex-X's first differences do not make a motion lag. `earlier`
/// and `later` are the two intervals, s.
double add_smoothness(std::span<const FrameState, 3> three, double earlier, double later, int first,
                      Banded* equations);

/// An object at rest keeps its place in the world, and one that is held keeps it in the palm. With
/// `may_slip`, a hand that errs does not take the object along.
double add_steadiness(const FrameState& before, const FrameState& now, double seconds,
                      float turn_noise, bool may_slip, int first, Banded* equations);

}  // namespace deft::capture
