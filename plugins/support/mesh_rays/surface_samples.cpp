#include "surface_samples.hpp"

#include <deft/random.hpp>

namespace deft {
namespace {

/// Along the normal, and as long as the triangle's area.
Vec3 area_vector(const TriangleMesh& mesh, const std::array<int, 3>& corners) {
  const Vec3& first = mesh.vertices[corners[0]];
  return (mesh.vertices[corners[1]] - first).cross(mesh.vertices[corners[2]] - first) / 2;
}

}  // namespace

float surface_area(const TriangleMesh& mesh) {
  double area = 0;
  for (const auto& corners : mesh.triangles) area += area_vector(mesh, corners).norm();
  return static_cast<float>(area);
}

std::vector<SurfaceSample> surface_samples(const TriangleMesh& mesh, int count) {
  const float area = surface_area(mesh);
  std::vector<SurfaceSample> samples;
  if (!std::isnormal(area)) return samples;
  Random random;
  double due = 0.5;
  for (const auto& corners : mesh.triangles) {
    const Vec3 facing = area_vector(mesh, corners);
    due += static_cast<double>(count) * facing.norm() / area;
    while (std::ssize(samples) < static_cast<int>(due)) {
      const float outwards = std::sqrt(random.uniform());
      const float across = random.uniform();
      const Vec3 on_far_edge =
          (1 - across) * mesh.vertices[corners[1]] + across * mesh.vertices[corners[2]];
      samples.push_back({(1 - outwards) * mesh.vertices[corners[0]] + outwards * on_far_edge,
                         facing.normalized()});
    }
  }
  return samples;
}

}  // namespace deft
