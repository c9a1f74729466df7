#pragma once

#include <opencv2/core.hpp>

#include "../evidence.hpp"

namespace deft::trackers {

/// A part of a frame, and how much it is enlarged.
struct Window {
  /// About the mesh at each pose, with a `margin` in its sizes. Whatever the video's size, the mesh
  /// comes out about equally large, so lengths in pixels mean the same and cost the same.
  Window(const Model& model, const Picture& whole, std::initializer_list<Pose> poses, float margin);

  [[nodiscard]] bool empty() const { return area.empty(); }

  cv::Rect area;
  cv::Size size;
};

/// What a window shows, lightly smoothed.
class View {
 public:
  static constexpr int levels = 2;

  /// The window must not be empty.
  View(const Picture& whole, const Window& window);

  [[nodiscard]] const Picture& picture() const { return picture_; }
  [[nodiscard]] const Pinhole& camera() const { return picture_.camera(); }
  /// RGB. Each level is half as wide as the one before.
  [[nodiscard]] cv::Mat image(int level) const;
  [[nodiscard]] cv::Mat gray() const;

 private:
  Picture picture_;
  cv::Mat half_;
};

/// It shares the image's memory, and must not be written to.
cv::Mat mat_of(const Image& image);
inline cv::Point2f point_of(const Pixel& pixel) { return {pixel.x(), pixel.y()}; }
inline Pixel pixel_of(const cv::Point2f& point) { return {point.x, point.y}; }

}  // namespace deft::trackers
