// The solid that a mesh encloses. A mesh that already bounds one is taken as it is, and any other
// is rebuilt from its level set.
#include <deft/error.hpp>
#include <mesh_rays.hpp>
#include <surface_samples.hpp>

#include "level_set.hpp"
#include "topology.hpp"

namespace deft::assets {
namespace {

/// A surface with more is simplified, as it is stored with every reference and cast at by cameras.
constexpr std::size_t most_triangles = 50'000;

/// Whether the mesh has the solid once on one side, and nothing on the other.
bool bounds_a_solid(TriangleMesh mesh, bool parts_may_touch) {
  constexpr int probes = 4000;
  if (!is_closed(mesh)) return false;
  // A ray may graze an edge. And a scan's thin wall often dips through itself, where rebuilding
  // would leave a hole.
  const int most_strays = wind_into_shells(mesh).size() == 1 ? probes / 20 : probes / 500;
  const MeshRays rays(mesh);
  const float step = resolution_of(mesh) / 20;
  return std::ranges::count_if(surface_samples(mesh, probes), [&](const SurfaceSample& sample) {
           const auto winding_at = [&](float height) {
             return rays.winding_number(sample.point + height * sample.normal);
           };
           return winding_at(-step) != 1 || (!parts_may_touch && winding_at(step) != 0);
         }) <= most_strays;
}

/// Takes out the closed shells that face inwards, and returns them.
TriangleMesh remove_cavities(TriangleMesh& mesh) {
  TriangleMesh cavities;
  Shell rest;
  const Vec3 apex = mesh.bounds().center();
  for (const Shell& shell : wind_into_shells(mesh)) {
    if (shell.closed && signed_volume(mesh, shell, apex) < 0) {
      cavities.append(mesh_of(mesh, shell));
    } else {
      rest.triangles.insert(rest.triangles.end(), shell.triangles.begin(), shell.triangles.end());
    }
  }
  if (!cavities.triangles.empty()) mesh = mesh_of(mesh, rest);
  return cavities;
}

TriangleMesh rebuilt(const TriangleMesh& mesh) {
  const float spacing = resolution_of(mesh);
  TriangleMesh boundary = outer_boundary(mesh, spacing, /*thicken=*/false);
  const float volume = unit_inertia(boundary).mass;
  const float skin = surface_area(mesh) * spacing;
  // A sheet that was saved with two sides is closed, yet holds next to nothing.
  if (volume < skin / 10) return outer_boundary(mesh, spacing, /*thicken=*/true);
  // The lattice rounds edges, which a convex solid's hull keeps.
  TriangleMesh hull = convex_hull(mesh.vertices);
  return fills(volume, hull) ? hull : boundary;
}

}  // namespace

float resolution_of(const TriangleMesh& mesh) {
  constexpr float surface_cells = 150'000;  // They take about a second.
  constexpr float most_cells_across = 2000;
  return std::max(std::sqrt(surface_area(mesh) / surface_cells),
                  mesh.bounds().sizes().maxCoeff() / most_cells_across);
}

/// Sums the tetrahedra from a point near the mesh to each face.
Inertia unit_inertia(const TriangleMesh& mesh) {
  const Vec3 apex = mesh.bounds().center();
  double volume = 0;
  Eigen::Vector3d moment = Eigen::Vector3d::Zero();
  Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
  for (const auto& triangle : mesh.triangles) {
    Eigen::Matrix3d corners;
    for (int k = 0; k < 3; ++k) corners.col(k) = (mesh.vertices[triangle[k]] - apex).cast<double>();
    const double part = corners.determinant() / 6;
    const Eigen::Vector3d sum = corners.rowwise().sum();
    volume += part;
    moment += part / 4 * sum;
    spread += part / 20 * (corners * corners.transpose() + sum * sum.transpose());
  }
  if (volume == 0) return {};
  spread -= moment * moment.transpose() / volume;
  return {static_cast<float>(volume), apex + (moment / volume).cast<float>(),
          (spread.trace() * Eigen::Matrix3d::Identity() - spread).cast<float>()};
}

Enclosed enclosed_by(const TriangleMesh& mesh, bool parts_may_touch) {
  TriangleMesh outer = mesh;
  const TriangleMesh cavities = remove_cavities(outer);
  if (!bounds_a_solid(outer, parts_may_touch)) outer = rebuilt(outer);
  const Inertia inertia = unit_inertia(joined({outer, cavities}));
  if (!(inertia.mass > 0)) throw InputError("the mesh encloses no volume");
  if (parts_may_touch) return {mesh, inertia};
  if (outer.triangles.size() > most_triangles)
    outer = simplified(outer, 0, resolution_of(outer) / 4 / outer.bounds().sizes().maxCoeff());
  return {std::move(outer), inertia};
}

}  // namespace deft::assets
