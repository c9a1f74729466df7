#include "picture.hpp"

namespace deft::contours {

Picture::Picture(const VideoFrame& frame, const std::vector<HandSighting>& hands) : frame_(frame) {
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

int ColorModel::bin(const Vec3& color) {
  return (color * (levels / 256.F)).cast<int>().dot(Eigen::Vector3i(levels * levels, levels, 1));
}

float ColorModel::evidence(const Vec3& color) const {
  constexpr float unseen = 1e-4F;
  const int at = bin(color);
  return (inside_[at] - outside_[at]) / (inside_[at] + outside_[at] + unseen);
}

void ColorModel::learn(const std::vector<Vec3>& inside, const std::vector<Vec3>& outside,
                       float share) {
  const auto add = [share](const std::vector<Vec3>& colors, Eigen::ArrayXf& counts) {
    // Each also counts a little when darker and lighter, as the object may turn or be shaded.
    constexpr std::array<std::array<float, 2>, 5> lights{
        {{1, 0.6F}, {0.9F, 0.15F}, {1.1F, 0.15F}, {0.78F, 0.05F}, {1.25F, 0.05F}}};
    counts *= 1 - share;
    for (const Vec3& color : colors) {
      for (const auto& [light, weight] : lights)
        counts[bin((light * color).cwiseMin(255))] +=
            share * weight / static_cast<float>(colors.size());
    }
  };
  add(inside, inside_);
  add(outside, outside_);
}

}  // namespace deft::contours
