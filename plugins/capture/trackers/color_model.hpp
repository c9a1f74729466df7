#pragma once

#include <deft/math.hpp>
#include <vector>

namespace deft::trackers {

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

}  // namespace deft::trackers
