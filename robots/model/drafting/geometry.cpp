#include "geometry.hpp"

namespace deft::urdf_robot {

std::vector<Vec3> Cylinder::rims() const {
  constexpr int sides = 24;
  std::vector<Vec3> points;
  for (int side = 0; side < sides; ++side) {
    const Vec3 point = rotation(Vec3::UnitZ(), 2 * pi * static_cast<float>(side) / sides) *
                       Vec3(radius, 0, length / 2);
    points.insert(points.end(), {pose * point, pose * Vec3(-point)});
  }
  return points;
}

void Geometry::add(const Geometry& other, const Pose& frame) {
  for (const Shape& shape : other.primitives) primitives.push_back(shape.moved(frame));
  for (const auto& [pose, radius, length] : other.cylinders)
    cylinders.push_back({frame * pose, radius, length});
  const std::size_t first = mesh.vertices.size();
  mesh.append(other.mesh);
  for (Vec3& vertex : std::span(mesh.vertices).subspan(first)) vertex = frame * vertex;
}

std::vector<Lump> Geometry::lumps() const {
  std::vector<Lump> all;
  if (!mesh.vertices.empty()) all.push_back({mesh.vertices});
  for (const Shape& shape : primitives) all.push_back({shape.corners(), shape.radius});
  for (const Cylinder& cylinder : cylinders) all.push_back({cylinder.rims()});
  return all;
}

Eigen::AlignedBox3f Geometry::bounds() const {
  Eigen::AlignedBox3f box;
  for (const auto& [points, radius] : lumps()) {
    for (const Vec3& point : points)
      box.extend(Vec3(point.array() + radius)).extend(Vec3(point.array() - radius));
  }
  return box;
}

float distance_to(const std::vector<Shape>& shapes, const Vec3& point) {
  float least = unlimited;
  for (const Shape& shape : shapes) least = std::min(least, distance(shape, point).distance);
  return least;
}

}  // namespace deft::urdf_robot
