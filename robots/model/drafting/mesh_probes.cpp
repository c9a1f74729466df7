#include <deft/random.hpp>
#include <mesh_rays.hpp>
#include <surface_samples.hpp>

#include "mesh_fit.hpp"

namespace deft::urdf_robot {

std::vector<Probe> probes_around(const TriangleMesh& mesh, const std::vector<Shape>& exact) {
  constexpr float ball_radius = 0.004F;    // m: about the smallest thing that a hand would hold.
  constexpr float area_per_probe = 3e-6F;  // m^2
  constexpr int corner_probes = 200;
  const MeshRays rays(mesh);
  std::vector<Probe> probes;
  const auto touch_from = [&](const Vec3& start) {
    const Vec3 contact = rays.nearest(start);
    const Vec3 normal = (start - contact).normalized();
    const Vec3 center = contact + ball_radius * normal;
    const float to_exact = distance_to(exact, center);
    const float clearance = std::min(to_exact, (center - rays.nearest(center)).norm());
    if (clearance > 0.8F * ball_radius) probes.push_back({center, normal, clearance, to_exact});
  };

  const float outside = mesh.bounds().sizes().norm() + ball_radius;
  const float count = std::clamp(surface_area(mesh) / area_per_probe, 800.F, 6000.F);
  Random random;
  for (const SurfaceSample& sample : surface_samples(mesh, static_cast<int>(count))) {
    const Vec3 inwards = random.normal3(1).normalized();
    const Vec3 origin = sample.point - outside * inwards;
    touch_from(origin + (rays.cast(origin, inwards, 0, outside).along - ball_radius) * inwards);
  }
  // Sharp corners have no area, and would be missed.
  const Eigen::Map<const Eigen::Matrix3Xf> vertices(mesh.vertices.front().data(), 3,
                                                    std::ssize(mesh.vertices));
  const Eigen::MatrixX3f rows = vertices.transpose();
  for (int index = 0; index < corner_probes; ++index) {
    const Vec3 direction = spread_direction(index, corner_probes);
    Eigen::Index farthest = 0;
    (rows * direction).maxCoeff(&farthest);
    touch_from(vertices.col(farthest) + ball_radius * direction);
  }
  return probes;
}

}  // namespace deft::urdf_robot
