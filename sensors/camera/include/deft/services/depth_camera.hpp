#pragma once

#include <deft/options.hpp>
#include <deft/services/pinhole.hpp>

namespace deft {

/// A fixed camera. An image holds z in metres, row by row from the top; a pixel that is not above
/// zero has no return.
struct DepthCamera : Pinhole {
  static constexpr int tile_size = 8;  ///< Pixels are handled in squares of this side.

  /// The defaults are Dex-X's camera, facing the arm across the table.
  explicit DepthCamera(const Options& options);

  [[nodiscard]] int pixels() const { return width * height; }
  [[nodiscard]] int tile_columns() const { return (width + tile_size - 1) / tile_size; }
  [[nodiscard]] int tile_rows() const { return (height + tile_size - 1) / tile_size; }

  int width, height;

  Pose pose;  ///< In the world, as calibrated.
};

}  // namespace deft
