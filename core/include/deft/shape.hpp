#pragma once

#include <array>
#include <deft/math.hpp>
#include <vector>

namespace deft {

/// Every point within `radius` of a box. With no extent it is a sphere; with extent along z alone,
/// a capsule; with none along z, a slab with round edges; with no radius, a sharp box.
struct Shape {
  Pose pose;                         ///< In the owner's frame.
  Vec3 half_extents = Vec3::Zero();  ///< Of the inner box, m.
  float radius = 0;                  ///< m

  static Shape sphere(const Vec3& center, float radius);
  static Shape capsule(const Vec3& from, const Vec3& to, float radius);
  /// `size` is the full outer size; `radius` rounds the edges without growing it.
  static Shape box(const Vec3& size, const Pose& pose = {}, float radius = 0);

  /// 0 for a sphere, 1 for a capsule, 2 for a slab, 3 for a box.
  [[nodiscard]] int dimensions() const;
  [[nodiscard]] float bounding_radius() const { return half_extents.norm() + radius; }
  /// The inner box's distinct corners and edges, in the owner's frame. A sphere has one of each.
  [[nodiscard]] std::vector<Vec3> corners() const;
  [[nodiscard]] std::vector<std::array<Vec3, 2>> edges() const;
  [[nodiscard]] Shape moved(const Pose& frame) const {
    return {frame * pose, half_extents, radius};
  }
};

/// The signed distance from a surface to a point, and the direction in which it grows.
struct SurfaceDistance {
  float distance = 0;
  Vec3 normal = Vec3::UnitZ();
};

/// `point` is in the shape owner's frame, as is the result.
SurfaceDistance distance(const Shape& shape, const Vec3& point);

/// The gap between two shapes given in one frame; negative if they overlap.
float gap(const Shape& first, const Shape& second);

/// Mass, centre of mass and the inertia about it, in the owner's frame.
struct Inertia {
  float mass = 0;
  Vec3 center = Vec3::Zero();
  Mat3 tensor = Mat3::Zero();

  static Inertia solid_box(float mass, const Vec3& size, const Vec3& center = Vec3::Zero());
  [[nodiscard]] Inertia moved(const Pose& frame) const;
  Inertia operator+(const Inertia& other) const;

  struct Principal {
    Pose frame;  ///< At the centre of mass, along the principal axes.
    Vec3 moments;
  };
  [[nodiscard]] Principal principal() const;
};

}  // namespace deft
