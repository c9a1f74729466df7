// The only file that includes OpenVDB, whose templates are slow to compile.
#include "level_set.hpp"

#include <openvdb/tools/MeshToVolume.h>
#include <openvdb/tools/VolumeToMesh.h>

namespace deft::assets {

TriangleMesh outer_boundary(const TriangleMesh& mesh, float spacing, bool thicken) {
  // A face that passed exactly through nodes would leave their signs to rounding.
  const Vec3 origin = mesh.bounds().min() - spacing * Vec3(0.4142F, 0.5773F, 0.4472F);
  std::vector<openvdb::Vec3s> points;
  std::vector<openvdb::Vec3I> triangles;
  points.reserve(mesh.vertices.size());
  triangles.reserve(mesh.triangles.size());
  for (const Vec3& vertex : mesh.vertices) {
    const Vec3 in_cells = (vertex - origin) / spacing;
    points.emplace_back(in_cells.data());
  }
  for (const auto& [a, b, c] : mesh.triangles) triangles.emplace_back(a, b, c);

  const float band = thicken ? 3 : 2;  // Cells on each side of the surface.
  const auto distances = openvdb::tools::meshToVolume<openvdb::FloatGrid>(
      openvdb::tools::QuadAndTriangleDataAdapter<openvdb::Vec3s, openvdb::Vec3I>(points, triangles),
      openvdb::math::Transform(), band, band);
  std::vector<openvdb::Vec4I> quads;
  openvdb::tools::volumeToMesh(*distances, points, quads, thicken ? 1.0 : 0.0);

  TriangleMesh boundary;
  for (const openvdb::Vec3s& point : points)
    boundary.vertices.emplace_back(origin + spacing * Vec3(point.asPointer()));
  for (const openvdb::Vec4I& quad : quads) {
    const auto at = [&quad](int corner) { return static_cast<int>(quad[corner]); };
    // OpenVDB's faces run clockwise.
    boundary.triangles.insert(boundary.triangles.end(),
                              {{at(0), at(2), at(1)}, {at(0), at(3), at(2)}});
  }
  return boundary;
}

}  // namespace deft::assets
