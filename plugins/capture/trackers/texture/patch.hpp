#pragma once

#include "view.hpp"

namespace deft::trackers {

/// A small square of a surface's colours, as another view should show it.
class Patch {
 public:
  static constexpr int side = 11;

  struct Found {
    Pixel pixel;
    Eigen::Matrix2f whitening;  ///< As in PointMatch.
    float correlation = 0;
  };

  /// `surface` as `source` showed it at `source_pose`, warped into `target` at `target_pose`.
  Patch(const SurfacePoint& surface, const View& source, const Pose& source_pose,
        const View& target, const Pose& target_pose, int level);

  /// Lucas and Kanade's descent from where it is expected, in any lighting. Empty if it slides
  /// away.
  [[nodiscard]] std::optional<Found> locate() const;

 private:
  using Colors = Eigen::Matrix<float, 3 * side * side, 1>;

  cv::Mat target_;
  float scale_;  // The target's pixels to one of the level's.
  Pixel expected_;
  Colors colors_;
  Eigen::Matrix<float, Colors::RowsAtCompileTime, 2> gradients_;
};

}  // namespace deft::trackers
