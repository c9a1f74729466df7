#include "assets.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>

namespace deft::assets {
namespace {

constexpr std::size_t max_convex_parts = 256;
constexpr std::size_t max_part_triangles = 2000;

void require_convex(const std::vector<TriangleMesh>& parts) {
  constexpr float tolerance = 2e-4F;  // m
  if (parts.size() > max_convex_parts)
    throw InputError(
        fmt::format("{} convex parts is over the limit of {}", parts.size(), max_convex_parts));
  for (int number = 1; const TriangleMesh& part : parts) {
    if (part.triangles.size() > max_part_triangles) {
      throw InputError(fmt::format("part {} has over {} triangles, the limit for a convex part",
                                   number, max_part_triangles));
    }
    if (is_flat(part)) throw InputError(fmt::format("part {} of the mesh is flat", number));
    for (const auto& plane : face_planes(part)) {
      for (const Vec3& vertex : part.vertices) {
        if (plane.signedDistance(vertex) > tolerance)
          throw InputError(fmt::format("part {} of the mesh is not convex", number));
      }
    }
    ++number;
  }
}

class Assets : public MeshLoader {
 public:
  [[nodiscard]] std::vector<TriangleMesh> read(const Path& file, float scale,
                                               std::vector<std::string>* repairs) const override {
    return read_mesh(file, scale, repairs);
  }

  [[nodiscard]] TriangleMesh read_triangles(const Path& file) const override {
    return assets::read_triangles(file);
  }

  [[nodiscard]] Object make_object(const std::vector<TriangleMesh>& parts, float mass,
                                   bool convex) const override {
    if (convex) require_convex(parts);
    auto [surface, unit] = enclosed_by(joined(parts), /*parts_may_touch=*/convex);
    auto solid = std::make_shared<Solid>();
    solid->surface = std::move(surface);
    const std::vector<TriangleMesh> pieces = convex ? parts : convex_pieces(solid->surface);
    // CoACD's hulls can have thousands of points, and GJK visits them all.
    constexpr float hull_tolerance = 1e-4F;  // m
    for (const TriangleMesh& piece : pieces) {
      solid->hulls.push_back(convex ? piece.vertices
                                    : Solid{{}, {piece.vertices}, {}}.outline(hull_tolerance));
    }
    solid->grid = std::make_shared<DistanceGrid>(distance_grid(pieces));
    return {.inertia = {mass, unit.center, unit.tensor * (mass / unit.mass)}, .solid = solid};
  }
};

}  // namespace
}  // namespace deft::assets

DEFT_MESH_LOADER(assimp, deft::assets::Assets);
