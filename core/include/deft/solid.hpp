// A mesh object, in the forms that the backends and the renderer need.
#pragma once

#include <array>
#include <deft/scene.hpp>
#include <memory>
#include <vector>

namespace deft {

struct TriangleMesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<int, 3>> triangles;  ///< Anticlockwise from outside.

  void append(const TriangleMesh& other);
  [[nodiscard]] Eigen::AlignedBox3f bounds() const;
};

/// Signed distances to a surface on a regular lattice, x fastest.
struct DistanceGrid {
  /// The lattice reaches at least this far beyond the surface on every side, m.
  static constexpr float padding = 0.02F;

  Vec3 origin = Vec3::Zero();
  float spacing = 0;  ///< m
  std::array<int, 3> size{};
  std::vector<float> values{};

  /// Trilinear within the lattice. Beyond it, the distance to the nearest edge node's own nearest
  /// point of the surface.
  [[nodiscard]] SurfaceDistance at(const Vec3& point) const;
};

struct Solid {
  TriangleMesh surface;  ///< Closed. It is what is drawn.
  /// What collides: the union of these point sets' convex hulls.
  std::vector<std::vector<Vec3>> hulls;
  /// Of that union, so that backends which use either form simulate the same shape.
  std::shared_ptr<const DistanceGrid> grid;
  /// This many of the last hulls are feet. Links pass through them, as they are not in the grid.
  std::size_t feet = 0;

  [[nodiscard]] bool is_foot(std::size_t hull) const { return hull + feet >= hulls.size(); }

  /// The hulls' points that can touch a flat surface, leaving out those that matter by under
  /// `tolerance`, m.
  [[nodiscard]] std::vector<Vec3> outline(float tolerance = 0.0002F) const;
  /// With flat feet: copies of the hulls, with points within `depth` of the lowest copied down to
  /// its level.
  [[nodiscard]] Solid with_foot(const Vec3& down, float depth) const;
};

/// The surface of a shape, in its owner's frame. `facets` is the number along a quarter circle.
TriangleMesh tessellate(const Shape& shape, int facets = 5);

// These treat shapes and solids alike, in the object's own frame.
TriangleMesh surface_of(const Object& object);
SurfaceDistance distance(const Object& object, const Vec3& point);
/// How far the object reaches along a unit direction.
float reach_along(const Object& object, const Vec3& direction);

/// The height of the object's lowest point when it is at `pose`.
float lowest_point(const Object& object, const Pose& pose);

/// Point `index` of `count` that are spread evenly over the unit sphere.
Vec3 spread_direction(int index, int count);

}  // namespace deft
