// A link's collision geometry as the URDF gives it.
#pragma once

#include <deft/solid.hpp>
#include <span>

namespace deft::urdf_robot {

struct Cylinder {
  Pose pose;  ///< At its middle, with z along it.
  float radius = 0;
  float length = 0;

  /// Points on the edges of its two ends.
  [[nodiscard]] std::vector<Vec3> rims() const;
};

/// Everything within `radius` of the points' convex hull.
struct Lump {
  std::vector<Vec3> points;
  float radius = 0;
};

struct Geometry {
  std::vector<Shape> primitives{};  ///< Spheres, capsules and boxes.
  std::vector<Cylinder> cylinders{};
  TriangleMesh mesh{};

  /// Adds `other`, whose frame is at `frame`.
  void add(const Geometry& other, const Pose& frame);
  [[nodiscard]] bool empty() const {
    return primitives.empty() && cylinders.empty() && mesh.triangles.empty();
  }
  [[nodiscard]] std::vector<Lump> lumps() const;
  [[nodiscard]] Eigen::AlignedBox3f bounds() const;
};

/// To the nearest of the shapes; unlimited if there are none.
float distance_to(const std::vector<Shape>& shapes, const Vec3& point);

}  // namespace deft::urdf_robot
