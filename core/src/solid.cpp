#include <algorithm>
#include <deft/solid.hpp>

namespace deft {

void TriangleMesh::append(const TriangleMesh& other) {
  const int base = static_cast<int>(vertices.size());
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const auto& [a, b, c] : other.triangles) triangles.push_back({base + a, base + b, base + c});
}

Eigen::AlignedBox3f TriangleMesh::bounds() const {
  Eigen::AlignedBox3f box;
  for (const Vec3& vertex : vertices) box.extend(vertex);
  return box;
}

SurfaceDistance DistanceGrid::at(const Vec3& point) const {
  const Vec3 last = Eigen::Vector3i(size.data()).cast<float>().array() - 1.001F;
  const Vec3 wanted = (point - origin) / spacing;
  const Vec3 inside = wanted.cwiseMax(0).cwiseMin(last);
  const Eigen::Vector3i cell = inside.cast<int>();
  const Vec3 t = inside - cell.cast<float>();
  const float* corner = &values[cell.x() + size[0] * (cell.y() + size[1] * cell.z())];
  float value = 0;
  Vec3 slope = Vec3::Zero();
  for (int z = 0; z < 2; ++z) {
    for (int y = 0; y < 2; ++y) {
      const float* row = corner + size[0] * (y + size[1] * z);
      const float along = std::lerp(row[0], row[1], t.x());
      const float weight_y = y == 0 ? 1 - t.y() : t.y();
      const float weight_z = z == 0 ? 1 - t.z() : t.z();
      value += weight_y * weight_z * along;
      slope += Vec3(weight_y * weight_z * (row[1] - row[0]), (y == 0 ? -along : along) * weight_z,
                    (z == 0 ? -along : along) * weight_y);
    }
  }
  const Vec3 normal = slope.isZero(0) ? Vec3::UnitZ() : slope.normalized();
  if (wanted == inside) return {value, normal};
  const Vec3 away = value * normal + spacing * (wanted - inside);
  return {away.norm(), away.normalized()};
}

std::vector<Vec3> Solid::outline(float tolerance) const {
  constexpr int directions = 1500;
  std::vector<Vec3> points;
  for (const auto& hull : hulls) points.insert(points.end(), hull.begin(), hull.end());
  std::vector<Vec3> kept;
  for (int index = 0; index < directions; ++index) {
    // The stride scatters the order, so that the most prominent points are taken first.
    const Vec3 direction = spread_direction(index * 577 % directions, directions);
    const auto reach = [&direction](const Vec3& point) { return point.dot(direction); };
    const Vec3 furthest = std::ranges::max(points, {}, reach);
    if (kept.empty() || reach(furthest) > reach(std::ranges::max(kept, {}, reach)) + tolerance)
      kept.push_back(furthest);
  }
  return kept;
}

Solid Solid::with_foot(const Vec3& down, float depth) const {
  float floor = -unlimited;
  for (const auto& hull : hulls) {
    for (const Vec3& point : hull) floor = std::max(floor, point.dot(down));
  }
  Solid footed = *this;
  for (const auto& hull : hulls) {
    std::vector<Vec3> foot = hull;
    for (const Vec3& point : hull) {
      if (const float height = floor - point.dot(down); height > 1e-5F && height < depth)
        foot.emplace_back(point + height * down);
    }
    if (foot.size() == hull.size()) continue;
    footed.hulls.push_back(std::move(foot));
    ++footed.feet;
  }
  return footed;
}

/// A sphere cut along its three planes of symmetry, with the octants moved to the box's corners.
TriangleMesh tessellate(const Shape& shape, int facets) {
  const int per_quarter = facets + 1;
  const int columns = 4 * per_quarter;
  const int rows = 2 * per_quarter;
  const auto angle = [&](int index) {
    const auto [quarter, step] = std::div(index, per_quarter);
    return pi / 2 * static_cast<float>(quarter * facets + step) / static_cast<float>(facets);
  };
  TriangleMesh mesh;
  const auto at = [columns](int row, int column) { return row * columns + column % columns; };
  for (int row = 0; row < rows; ++row) {
    for (int column = 0; column < columns; ++column) {
      const int quarter = column / per_quarter;
      const Vec3 corner(quarter % 3 == 0 ? 1 : -1, quarter < 2 ? 1 : -1,
                        row < per_quarter ? 1 : -1);
      const Vec3 outward(std::sin(angle(row)) * std::cos(angle(column)),
                         std::sin(angle(row)) * std::sin(angle(column)), std::cos(angle(row)));
      mesh.vertices.push_back(
          shape.pose * Vec3(corner.cwiseProduct(shape.half_extents) + shape.radius * outward));
      if (row == 0) continue;
      mesh.triangles.push_back({at(row - 1, column), at(row, column), at(row, column + 1)});
      mesh.triangles.push_back({at(row - 1, column), at(row, column + 1), at(row - 1, column + 1)});
    }
  }
  for (const int next : {per_quarter, 2 * per_quarter}) {
    mesh.triangles.push_back({at(0, 0), at(0, next), at(0, next + per_quarter)});
    mesh.triangles.push_back(
        {at(rows - 1, 0), at(rows - 1, next + per_quarter), at(rows - 1, next)});
  }
  return mesh;
}

TriangleMesh surface_of(const Object& object) {
  if (object.solid) return object.solid->surface;
  TriangleMesh mesh;
  for (const Shape& shape : object.shapes) mesh.append(tessellate(shape));
  return mesh;
}

SurfaceDistance distance(const Object& object, const Vec3& point) {
  if (object.solid) return object.solid->grid->at(point);
  SurfaceDistance nearest{unlimited};
  for (const Shape& shape : object.shapes)
    nearest = std::ranges::min(nearest, distance(shape, point), {}, &SurfaceDistance::distance);
  return nearest;
}

float reach_along(const Object& object, const Vec3& direction) {
  float reach = -unlimited;
  for (const auto& [pose, half_extents, radius] : object.shapes) {
    reach = std::max(reach,
                     pose.position.dot(direction) + radius +
                         (pose.orientation.conjugate() * direction).cwiseAbs().dot(half_extents));
  }
  if (!object.solid) return reach;
  for (const auto& hull : object.solid->hulls) {
    for (const Vec3& point : hull) reach = std::max(reach, point.dot(direction));
  }
  return reach;
}

float lowest_point(const Object& object, const Pose& pose) {
  return pose.position.z() - reach_along(object, pose.orientation.conjugate() * -Vec3::UnitZ());
}

Vec3 spread_direction(int index, int count) {
  const double turn = index * (3 - std::sqrt(5.0)) * std::numbers::pi;  // The golden angle.
  const double z = 1 - (2.0 * index + 1) / count;
  const double radius = std::sqrt(1 - z * z);
  return Eigen::Vector3d(radius * std::cos(turn), radius * std::sin(turn), z).cast<float>();
}

}  // namespace deft
