#include "picture.hpp"

namespace deft::trackers {

Picture::Picture(VideoFrame frame, Pinhole camera, const std::vector<HandSighting>& hands)
    : frame_(std::move(frame)), camera_(std::move(camera)) {
  for (const HandSighting& hand : hands) {
    if (!hand.pixels) continue;
    const HandPixels& pixels = *hand.pixels;
    // Bones are foreshortened, but seldom all at once; a finger's first is about 45 mm long.
    float millimetre = (pixels[hand_point(2, 0)] - pixels[0]).norm() / 92;
    millimetre =
        std::max(millimetre, (pixels[hand_point(1, 0)] - pixels[hand_point(4, 0)]).norm() / 62);
    for (int finger = 1; finger < human_fingers; ++finger)
      millimetre = std::max(
          millimetre, (pixels[hand_point(finger, 1)] - pixels[hand_point(finger, 0)]).norm() / 45);
    for (int point = 1; point < hand_point_count; ++point) {
      const int parent = parent_point(point);
      limbs_.push_back({pixels[parent], pixels[point] - pixels[parent],
                        (parent == 0 ? 18.F : 12.F) * millimetre});
    }
    limbs_.push_back(
        {pixels[0], pixels[0] - pixels[hand_point(2, 0)], 30 * millimetre});  // The forearm.
  }
}

Picture::Picture(VideoFrame frame, const Pinhole& camera, const Picture& whole)
    : frame_(std::move(frame)), camera_(camera), limbs_(whole.limbs_) {
  const float zoom = camera.focal.x() / whole.camera_.focal.x();
  for (Limb& limb : limbs_)
    limb = {camera.project(whole.camera_.ray(limb.from)), zoom * limb.along, zoom * limb.radius};
}

std::vector<Pixel> Picture::on_hands() const {
  std::vector<Pixel> pixels;
  for (const Limb& limb : limbs_) {
    if (const Pixel middle = limb.from + limb.along / 2; contains(middle)) pixels.push_back(middle);
  }
  return pixels;
}

bool Picture::contains(const Pixel& pixel) const {
  return Eigen::AlignedBox2f(Pixel::Zero(), Pixel(frame_.image.width - 1, frame_.image.height - 1))
      .contains(pixel);
}

bool Picture::shows(const Pixel& pixel) const {
  return contains(pixel) && std::ranges::none_of(limbs_, [&](const Limb& limb) {
           const Pixel offset = pixel - limb.from;
           const float share = ramp(offset.dot(limb.along), 0, limb.along.squaredNorm() + 1e-6F);
           return (offset - share * limb.along).squaredNorm() < square(limb.radius);
         });
}

Vec3 Picture::color(const Pixel& pixel) const {
  const Image& image = frame_.image;
  const Pixel inside =
      pixel.cwiseMax(0).cwiseMin(Pixel(image.width, image.height) - Pixel(1.01F, 1.01F));
  const Eigen::Vector2i corner = inside.cast<int>();
  const Pixel share = inside - corner.cast<float>();
  const auto along_row = [&](int row) -> Vec3 {
    const Eigen::Map<const Eigen::Matrix<std::uint8_t, 3, 2>> pair(
        &image.rgb[3L * (row * image.width + corner.x())]);
    return pair.cast<float>() * Pixel(1 - share.x(), share.x());
  };
  return (1 - share.y()) * along_row(corner.y()) + share.y() * along_row(corner.y() + 1);
}

float Picture::depth(const Pixel& pixel) const {
  if (frame_.depth.empty() || !shows(pixel)) return 0;
  return frame_.depth[std::lround(pixel.y()) * frame_.image.width + std::lround(pixel.x())];
}

}  // namespace deft::trackers
