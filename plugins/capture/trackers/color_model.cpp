#include "color_model.hpp"

#include <array>

namespace deft::trackers {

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

}  // namespace deft::trackers
