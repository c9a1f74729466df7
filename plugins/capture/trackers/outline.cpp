#include "outline.hpp"

#include <utility>

namespace deft::trackers {
namespace {

constexpr int grid_cells = 2500;
constexpr float least_depth = 0.03F;  // m
constexpr float far = 100;
constexpr float clearance = 5;  // Pixels.

/// What one pixel sees.
struct Sight {
  Pixel pixel;
  float depth = far;
  Vec3 point, normal;

  [[nodiscard]] bool hit() const { return depth < far; }
  /// Whether no edge lies between this, which is a hit, and a sight close by.
  [[nodiscard]] bool continues(const Sight& other) const {
    constexpr float crease = 0.7F;   // The cosine between normals.
    constexpr float ledge = 0.004F;  // m
    return other.hit() && normal.dot(other.normal) > crease &&
           std::abs(normal.dot(other.point - point)) < ledge;
  }
};

class Viewer {
 public:
  Viewer(const MeshRays& mesh, const Pinhole& camera, const Pose& pose)
      : mesh_(mesh),
        camera_(camera),
        inward_(pose.orientation.conjugate()),
        eye_(inward_ * -pose.position) {}

  [[nodiscard]] Sight look(const Pixel& pixel) const {
    const Vec3 direction = inward_ * camera_.ray(pixel);
    const auto [depth, normal] = mesh_.cast(eye_, direction, 0, far);
    return {pixel, depth, eye_ + depth * direction, normal.normalized()};
  }

  /// Adds the edge between two neighbours on the grid, if there is one.
  void find_edge(Sight near, Sight beyond, std::vector<Outline::Edge>& edges) const {
    if (beyond.depth < near.depth) std::swap(near, beyond);
    if (!near.hit() || near.continues(beyond)) return;
    const bool outer = !beyond.hit();
    const auto on_near_side = [&](const Sight& sight) {
      return outer ? sight.hit() : near.continues(sight);
    };
    const float spacing = (beyond.pixel - near.pixel).norm();
    for (int halving = 0; halving < 6; ++halving) {
      const Sight middle = look((near.pixel + beyond.pixel) / 2);
      (on_near_side(middle) ? near : beyond) = middle;
    }
    if (!outer && near.continues(beyond)) return;  // It was a tight curve.
    // On a ring about a straight edge, the near side's directions sum to the edge's normal.
    constexpr int spokes = 16;
    Pixel sum = Pixel::Zero();
    for (int spoke = 0; spoke < spokes; ++spoke) {
      const Pixel direction =
          Eigen::Rotation2Df(2 * pi * (static_cast<float>(spoke) + 0.3F) / spokes) * Pixel::UnitX();
      if (on_near_side(look(near.pixel + 0.6F * spacing * direction))) sum -= direction;
    }
    if (sum.norm() < 0.9F * spokes / pi) return;
    // An inner edge beside the silhouette would be taken for it.
    const Pixel normal = sum.normalized();
    if (outer || (look(near.pixel + clearance * normal).hit() &&
                  look(near.pixel - clearance * normal).hit()))
      edges.push_back({near.point, normal, outer});
  }

 private:
  const MeshRays& mesh_;
  const Pinhole& camera_;
  Mat3 inward_;
  Vec3 eye_;
};

}  // namespace

Eigen::AlignedBox2f Model::area(const Pinhole& camera, const Pose& pose) const {
  Eigen::AlignedBox2f area;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 point = pose * bounds.corner(static_cast<Eigen::AlignedBox3f::CornerType>(corner));
    if (!(point.z() > least_depth)) return {};
    area.extend(camera.project(point));
  }
  return area;
}

std::optional<SurfacePoint> surface_at(const Model& model, const Pinhole& camera, const Pose& pose,
                                       const Pixel& pixel) {
  const Sight sight = Viewer(model.rays, camera, pose).look(pixel);
  return sight.hit() ? std::optional(SurfacePoint{sight.point, sight.normal}) : std::nullopt;
}

Outline::Outline(const Model& model, const Pinhole& camera, const Pose& pose) {
  const Eigen::AlignedBox2f area = model.area(camera, pose);
  if (area.isEmpty()) return;
  const float spacing =
      std::max({1.5F, std::sqrt(area.volume() / grid_cells), area.sizes().maxCoeff() / 300});
  const Eigen::Array2i cells = (area.sizes() / spacing).cast<int>().array() + 3;
  const Viewer viewer(model.rays, camera, pose);
  std::vector<Sight> above;
  std::vector<Sight> sights;
  for (int row = 0; row < cells.y(); ++row, above = std::exchange(sights, {})) {
    for (int column = 0; column < cells.x(); ++column) {
      const Sight sight =
          viewer.look(area.min() + spacing * (Pixel(column, row).array() - 0.5F).matrix());
      if (sight.hit()) patches.push_back({sight.point, sight.normal});
      if (column > 0) viewer.find_edge(sight, sights.back(), edges);
      if (row > 0) viewer.find_edge(sight, above[column], edges);
      sights.push_back(sight);
    }
  }
  size = spacing * std::sqrt(static_cast<float>(patches.size()));
}

}  // namespace deft::trackers
