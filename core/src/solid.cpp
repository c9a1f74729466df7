#include <deft/solid.hpp>

namespace deft {

void TriangleMesh::append(const TriangleMesh& other) {
  const int base = static_cast<int>(vertices.size());
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const auto& [a, b, c] : other.triangles) triangles.push_back({base + a, base + b, base + c});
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

}  // namespace deft
