#pragma once

#include <deft/math.hpp>

namespace deft {

using Pixel = Eigen::Vector2f;  ///< Column and row. Whole numbers are the pixels' centres.

/// A camera without distortion. Its frame has x to the right, y down and z forward.
struct Pinhole {
  Pixel focal, center;

  /// What a pixel sees at a depth of 1.
  [[nodiscard]] Vec3 ray(const Pixel& pixel) const {
    return {(pixel.x() - center.x()) / focal.x(), (pixel.y() - center.y()) / focal.y(), 1};
  }
  [[nodiscard]] Pixel project(const Vec3& point) const {
    return center + focal.cwiseProduct(point.head<2>()) / point.z();
  }
  /// The derivative of `project`.
  [[nodiscard]] Eigen::Matrix<float, 2, 3> jacobian(const Vec3& point) const {
    const Eigen::Matrix<float, 2, 3> unit{{1, 0, -point.x() / point.z()},
                                          {0, 1, -point.y() / point.z()}};
    return (focal / point.z()).asDiagonal() * unit;
  }
};

}  // namespace deft
