// Dex-X's equations 1 to 3 as one robust least-squares problem, solved by Gauss-Newton.
#pragma once

#include <span>

#include "frame_state.hpp"
#include "series.hpp"

namespace deft::capture {

struct FitSettings {
  int iterations = 10;
  bool robust = true;  ///< Whether estimates that lie far off lose their weight.
  /// The depth in the object that costs as much as one deviation of anything else; 0 for no cost.
  float softness = 0;
  bool object_fixed = false;
};

class Fit {
 public:
  /// `object` is null if there is none. All must outlive the fit.
  Fit(const Capture& capture, const Noise& noise, const HandShape& shape, const Object* object)
      : capture_(capture), noise_(noise), shape_(shape), object_(object) {}

  /// `states` are those of the frames from `first` on. Returns the cost.
  double descend(std::span<FrameState> states, int first, const FitSettings& settings) const;

  /// The share of a frame's keypoints that the state explains.
  [[nodiscard]] float hand_agreement(int frame, const FrameState& state) const;
  /// Whether it explains the object's position, and its orientation.
  [[nodiscard]] std::array<bool, 2> object_agreement(int frame, const FrameState& state) const;
  /// The deepest that the hand's flesh is in the object, m.
  [[nodiscard]] float penetration(const FrameState& state) const;

 private:
  class Terms;

  double evaluate(std::span<const FrameState> states, int first, const FitSettings& settings,
                  Banded* equations) const;
  void add_frame(int index, const FrameState& state, float softness, Terms& terms) const;
  void add_hand(const HandSighting& seen, const FrameState& state, const PosedHand& hand,
                Terms& terms) const;
  void add_anatomy(const Angles& angles, Terms& terms) const;
  void add_contact(const FrameState& state, const PosedHand& hand, float softness,
                   Terms& terms) const;

  [[nodiscard]] Vec3 position_deviation() const;
  [[nodiscard]] Vec3 turn_deviation(int frame) const;

  const Capture& capture_;
  const Noise& noise_;
  const HandShape& shape_;
  const Object* object_;
};

/// Across the ray of a pixel, at the point's depth. Unlike the projection, this is linear.
inline Eigen::Matrix<float, 2, 3> across_ray(const Pinhole& camera, const Pixel& pixel) {
  const Vec3 ray = camera.ray(pixel);
  return Eigen::Matrix<float, 2, 3>{{1, 0, -ray.x()}, {0, 1, -ray.y()}};
}

/// How far under the skin that a depth camera sees a keypoint lies, m.
inline constexpr float skin_depth = 0.008F;

}  // namespace deft::capture
