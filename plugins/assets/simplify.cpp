#include <meshoptimizer.h>

#include "topology.hpp"

namespace deft::assets {

TriangleMesh simplified(const TriangleMesh& mesh, std::size_t triangles, float error) {
  std::vector<unsigned> corners;
  for (const auto& triangle : mesh.triangles)
    corners.insert(corners.end(), triangle.begin(), triangle.end());
  corners.resize(meshopt_simplify(corners.data(), corners.data(), corners.size(),
                                  mesh.vertices.front().data(), mesh.vertices.size(), sizeof(Vec3),
                                  std::min(corners.size(), 3 * triangles), error));
  std::vector<Triangle> kept(corners.size() / 3);
  for (std::size_t at = 0; at < corners.size(); ++at)
    kept[at / 3][at % 3] = static_cast<int>(corners[at]);
  return welded(mesh.vertices, kept);
}

}  // namespace deft::assets
