#include <deft/services/renderer.hpp>
#include <deft/threads.hpp>

#include "ray_scene.hpp"

namespace deft::render {
namespace {

// Differences between pixels two apart, where 1 is white against black.
constexpr float smooth_contrast = 0.03F;
constexpr float edge_contrast = 0.08F;

/// Colours are linear until the image is written.
class EmbreeRenderer : public Renderer {
 public:
  explicit EmbreeRenderer(const Context& context) : scene_(context.scene), rays_(scene_) {
    const Viewpoint& view = scene_.view;
    forward_ = (view.target - view.eye).normalized();
    right_ = forward_.cross(std::abs(forward_.z()) < 0.999F ? Vec3::UnitZ() : Vec3::UnitY())
                 .normalized();
    up_ = right_.cross(forward_);
    light_ = (Vec3::UnitZ() - 0.35F * forward_ - 0.45F * right_).normalized();
    link_colors_.assign(scene_.robot.links.size(), Vec3(0.30F, 0.33F, 0.38F));
    for (const Finger& finger : scene_.robot.fingers())
      link_colors_[finger.pad] = {0.04F, 0.3F, 0.5F};
  }

  Image draw(const State& state, int width, int height) override {
    rays_.place(state);
    const float pixel = 2 * std::tan(scene_.view.vertical_fov / 2) / static_cast<float>(height);
    const auto sample = [&](int column, int row, float across, float down) {
      const float x = static_cast<float>(column) + across - static_cast<float>(width) / 2;
      const float y = static_cast<float>(row) + down - static_cast<float>(height) / 2;
      return Vec3(
          shade((forward_ + pixel * (x * right_ - y * up_)).normalized()).cwiseMin(1).cwiseSqrt());
    };
    centers_.resize(static_cast<std::size_t>(width) * height);
    const auto center = [&](int column, int row) -> Vec3& {
      return centers_[std::clamp(row, 0, height - 1) * width + std::clamp(column, 0, width - 1)];
    };
    // Rays go through every other pixel of every other row, and between those that differ.
    const auto fill_in = [&](int column, int row, int across, int down) {
      const Vec3& before = center(column - across, row - down);
      const Vec3& after = center(column + across, row + down);
      const bool smooth = column + across < width && row + down < height &&
                          (before - after).cwiseAbs().maxCoeff() < smooth_contrast;
      center(column, row) = smooth ? Vec3((before + after) / 2) : sample(column, row, 0.5F, 0.5F);
    };
    parallel_for((height + 1) / 2, [&](int pair) {
      for (int column = 0; column < width; column += 2)
        center(column, 2 * pair) = sample(column, 2 * pair, 0.5F, 0.5F);
      for (int column = 1; column < width; column += 2) fill_in(column, 2 * pair, 1, 0);
    });
    parallel_for(height / 2, [&](int pair) {
      for (int column = 0; column < width; ++column) fill_in(column, 2 * pair + 1, 0, 1);
    });

    Image image{width, height, std::vector<std::uint8_t>(3 * centers_.size())};
    parallel_for(height, [&](int row) {
      for (int column = 0; column < width; ++column) {
        Vec3 color = center(column, row);
        const Vec3 contrast = (center(column - 1, row) - center(column + 1, row)).cwiseAbs() +
                              (center(column, row - 1) - center(column, row + 1)).cwiseAbs();
        if (contrast.maxCoeff() > edge_contrast) {  // Only edges need more samples.
          color =
              (color + sample(column, row, 0.125F, 0.375F) + sample(column, row, 0.375F, 0.875F) +
               sample(column, row, 0.875F, 0.625F) + sample(column, row, 0.625F, 0.125F)) /
              5;
        }
        for (int k = 0; k < 3; ++k)
          image.rgb[3 * (row * width + column) + k] = static_cast<std::uint8_t>(255.9F * color[k]);
      }
    });
    return image;
  }

 private:
  [[nodiscard]] Vec3 color_of(const RayScene::Hit& hit) const {
    if (hit.part.link >= 0) return link_colors_[hit.part.link];
    const Object& object = scene_.objects[hit.part.object];
    for (const Spot& spot : object.spots) {
      if ((hit.local - spot.center).squaredNorm() < square(spot.radius)) return spot.color;
    }
    return object.color;
  }

  [[nodiscard, gnu::flatten]] Vec3 shade(const Vec3& direction) const {
    const auto hit = rays_.cast(scene_.view.eye, direction);
    if (!hit) return {0.012F, 0.016F, 0.026F};
    const Vec3 normal = hit->normal.dot(direction) > 0.3F ? Vec3(-hit->normal) : hit->normal;
    const float facing = normal.dot(light_);
    const bool lit = facing > 0 && !rays_.blocked(hit->point + 5e-4F * normal, light_);
    const float ambient = 0.16F + 0.1F * normal.z() + 0.2F * std::abs(normal.dot(direction));
    Vec3 color = color_of(*hit) * (ambient + (lit ? 0.7F * facing : 0));
    if (lit && hit->part.link >= 0) {
      const float gloss = std::max(0.F, normal.dot((light_ - direction).normalized()));
      color.array() += 0.25F * std::pow(gloss, 40.F);
    }
    return color;
  }

  Scene scene_;
  RayScene rays_;
  Vec3 forward_, right_, up_, light_;
  std::vector<Vec3> link_colors_;
  std::vector<Vec3> centers_;  // Of the pixels, as displayed.
};

}  // namespace
}  // namespace deft::render

DEFT_RENDERER(embree, deft::render::EmbreeRenderer);
