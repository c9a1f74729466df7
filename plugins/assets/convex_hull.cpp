// By Qhull. Bullet's hull cannot be used here, as CoACD exports another under the same names.
#include <libqhull_r/qhull_ra.h>

#include "topology.hpp"

namespace deft::assets {

TriangleMesh convex_hull(const std::vector<Vec3>& points) {
  std::vector<coordT> coordinates;
  for (const Vec3& point : points)
    coordinates.insert(coordinates.end(), point.begin(), point.end());
  const auto state = std::make_unique<qhT>();
  qhT* qh = state.get();
  qh_zero(qh, stderr);
  std::string options = "qhull QJ Pp";  // Joggled, so that every facet is a triangle.
  std::vector<Triangle> triangles;
  if (qh_new_qhull(qh, 3, static_cast<int>(points.size()), coordinates.data(), False,
                   options.data(), nullptr, stderr) == 0) {
    for (const facetT* facet = qh->facet_list; facet->next != nullptr; facet = facet->next) {
      Triangle& corners = triangles.emplace_back();
      vertexT* const* vertices = SETaddr_(facet->vertices, vertexT);
      for (int k = 0; k < 3; ++k) corners[k] = qh_pointid(qh, vertices[k]->point);
      if (facet->toporient != 0) std::swap(corners[0], corners[1]);
    }
  }
  qh_freeqhull(qh, False);
  int blocks_left = 0;
  int bytes_left = 0;
  qh_memfreeshort(qh, &blocks_left, &bytes_left);
  return welded(points, triangles);
}

bool fills(float volume, const TriangleMesh& hull) {
  constexpr float rounding = 0.002F;
  return std::abs(unit_inertia(hull).mass - volume) < rounding * volume;
}

}  // namespace deft::assets
