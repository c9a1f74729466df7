#pragma once

#include <deft/math.hpp>
#include <deft/options.hpp>

namespace deft {

/// A fixed pinhole camera. Its frame has x to the right, y down and z forward. An image holds z in
/// metres, row by row from the top; a pixel that is not above zero has no return.
struct DepthCamera {
  static constexpr int tile_size = 8;  ///< Pixels are handled in squares of this side.

  /// The defaults are Dex-X's camera, facing the arm across the table.
  explicit DepthCamera(const Options& options);

  [[nodiscard]] int pixels() const { return width * height; }
  [[nodiscard]] int tile_columns() const { return (width + tile_size - 1) / tile_size; }
  [[nodiscard]] int tile_rows() const { return (height + tile_size - 1) / tile_size; }
  /// What a pixel sees at a depth of 1, in the camera's frame.
  [[nodiscard]] Vec3 ray(const Eigen::Vector2f& pixel) const {
    return {(pixel.x() - center.x()) / focal.x(), (pixel.y() - center.y()) / focal.y(), 1};
  }
  /// The pixel of a point in the camera's frame.
  [[nodiscard]] Eigen::Vector2f project(const Vec3& point) const {
    return center + focal.cwiseProduct(point.head<2>()) / point.z();
  }

  int width, height;
  Eigen::Vector2f focal, center;  ///< In pixels.
  Pose pose;                      ///< In the world, as calibrated.
};

}  // namespace deft
