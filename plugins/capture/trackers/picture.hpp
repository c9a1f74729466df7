#pragma once

#include <deft/services/capture.hpp>

namespace deft::trackers {

/// A frame or a part of one, with its camera, and where hands are in it.
class Picture {
 public:
  Picture(VideoFrame frame, Pinhole camera, const std::vector<HandSighting>& hands);
  /// `frame` shows the same scene as `whole`, through another camera at the same place.
  Picture(VideoFrame frame, const Pinhole& camera, const Picture& whole);

  [[nodiscard]] const VideoFrame& frame() const { return frame_; }
  [[nodiscard]] const Pinhole& camera() const { return camera_; }
  /// Places along the hands' bones.
  [[nodiscard]] std::vector<Pixel> on_hands() const;

  [[nodiscard]] bool contains(const Pixel& pixel) const;
  /// Whether it is in the frame, and clear of the hands.
  [[nodiscard]] bool shows(const Pixel& pixel) const;
  /// Bilinear, from 0 to 255. Beyond the border it is the border's.
  [[nodiscard]] Vec3 color(const Pixel& pixel) const;
  /// Zero if it is unknown.
  [[nodiscard]] float depth(const Pixel& pixel) const;

 private:
  struct Limb {
    Pixel from, along;
    float radius = 0;
  };

  VideoFrame frame_;
  Pinhole camera_;
  std::vector<Limb> limbs_;
};

}  // namespace deft::trackers
