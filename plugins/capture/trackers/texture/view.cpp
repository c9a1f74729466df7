#include "view.hpp"

#include <opencv2/imgproc.hpp>

namespace deft::trackers {
namespace {

constexpr float usual_size = 200;  // Pixels across the mesh's bounds.
constexpr float most_zoom = 1.5F;  // More would add no detail.
constexpr int least_side = 32;
constexpr double smoothing = 0.7;  // Pixels.

Picture cut(const Picture& whole, const Window& window) {
  const VideoFrame& source = whole.frame();
  const auto [width, height] = window.size;
  VideoFrame frame{source.number, source.seconds, {width, height, {}}, {}};
  frame.image.rgb.resize(3UL * width * height);
  cv::Mat resized;
  cv::resize(mat_of(source.image)(window.area), resized, window.size, 0, 0,
             3 * width < 2 * window.area.width ? cv::INTER_AREA : cv::INTER_LINEAR);
  cv::GaussianBlur(resized, cv::Mat(window.size, CV_8UC3, frame.image.rgb.data()), {3, 3},
                   smoothing);
  if (!source.depth.empty()) {
    frame.depth.resize(window.size.area());
    cv::resize(cv::Mat(source.depth).reshape(1, source.image.height)(window.area),
               cv::Mat(window.size, CV_32F, frame.depth.data()), window.size, 0, 0,
               cv::INTER_NEAREST_EXACT);
  }
  const Eigen::Array2f zoom =
      Pixel(width, height).array() / Pixel(window.area.width, window.area.height).array();
  const Pixel center = whole.camera().center - Pixel(window.area.x, window.area.y);
  return {std::move(frame),
          {zoom * whole.camera().focal.array(), zoom * (center.array() + 0.5F) - 0.5F},
          whole};
}

}  // namespace

cv::Mat mat_of(const Image& image) {
  return {image.height, image.width, CV_8UC3, const_cast<std::uint8_t*>(image.rgb.data())};
}

Window::Window(const Model& model, const Picture& whole, std::initializer_list<Pose> poses,
               float margin) {
  Eigen::AlignedBox2f box;
  float across = 0;
  for (const Pose& pose : poses) {
    const Eigen::AlignedBox2f own = model.area(whole.camera(), pose);
    if (own.isEmpty()) return;
    box.extend(own);
    across = std::max(across, std::sqrt(own.volume()));
  }
  const Image& image = whole.frame().image;
  box =
      Eigen::AlignedBox2f(box.min().array() - margin * across, box.max().array() + margin * across)
          .intersection({Pixel::Zero(), Pixel(image.width, image.height)});
  const float zoom = std::min(most_zoom, usual_size / across);
  if (!(zoom * box.sizes().minCoeff() > least_side)) return;
  area = {cv::Point(point_of(box.min())), cv::Point(point_of(box.max()))};
  size = cv::Size2f(area.size()) * zoom;
}

View::View(const Picture& whole, const Window& window) : picture_(cut(whole, window)) {
  cv::pyrDown(image(0), half_);
}

cv::Mat View::image(int level) const { return level == 0 ? mat_of(picture_.frame().image) : half_; }

cv::Mat View::gray() const {
  cv::Mat gray;
  cv::cvtColor(image(0), gray, cv::COLOR_RGB2GRAY);
  return gray;
}

}  // namespace deft::trackers
