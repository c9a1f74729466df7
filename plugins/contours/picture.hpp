#pragma once

#include <deft/services/capture.hpp>

namespace deft::contours {

/// A frame, and where hands are in it.
class Picture {
 public:
  Picture(const VideoFrame& frame, const std::vector<HandSighting>& hands);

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

  const VideoFrame& frame_;
  std::vector<Limb> limbs_;
};

/// How often each colour has lately been seen on the object, and just around it.
class ColorModel {
 public:
  /// From -1, surely around it, to 1, surely on it.
  [[nodiscard]] float evidence(const Vec3& color) const;
  /// Gives these samples the weight `share`, and all earlier ones the rest.
  void learn(const std::vector<Vec3>& inside, const std::vector<Vec3>& outside, float share);

 private:
  static constexpr int levels = 16;
  static constexpr int bins = levels * levels * levels;
  static int bin(const Vec3& color);

  Eigen::ArrayXf inside_ = Eigen::ArrayXf::Zero(bins);
  Eigen::ArrayXf outside_ = Eigen::ArrayXf::Zero(bins);
};

}  // namespace deft::contours
