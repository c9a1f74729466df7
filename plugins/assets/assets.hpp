#pragma once

#include <deft/services/assets.hpp>

namespace deft::assets {

/// As MeshLoader's.
std::vector<TriangleMesh> read_mesh(const Path& file, float scale,
                                    std::vector<std::string>* repairs);
TriangleMesh read_triangles(const Path& file);

struct Repaired {
  std::vector<TriangleMesh> parts;
  int holes = 0;
  float widest_hole = 0;  ///< m
};

/// Mends what a file's groups get wrong without moving any point. Parts may still overlap, and have
/// inner walls and fine cracks. Throws InputError if the whole is flat.
Repaired repair(const std::vector<TriangleMesh>& groups);

struct Enclosed {
  TriangleMesh surface;  ///< The outermost. It is closed, and does not cross itself.
  Inertia inertia;       ///< At unit density, without any sealed cavity.
};

/// The solid that a repaired mesh stands for. If `parts_may_touch`, the surface is the mesh itself.
/// Throws InputError if there is none.
Enclosed enclosed_by(const TriangleMesh& mesh, bool parts_may_touch);

/// The finest detail that survives where a mesh has to be rebuilt, m.
float resolution_of(const TriangleMesh& mesh);

TriangleMesh joined(const std::vector<TriangleMesh>& parts);
bool is_flat(const TriangleMesh& mesh);

/// Of a closed mesh with unit density. The mass is negative if its faces point inwards.
Inertia unit_inertia(const TriangleMesh& mesh);

/// With as few as `triangles`, unless that moves it by more than `error` of its size.
TriangleMesh simplified(const TriangleMesh& mesh, std::size_t triangles, float error);

/// Empty if it cannot be found.
TriangleMesh convex_hull(const std::vector<Vec3>& points);
/// Whether a solid of this volume is its hull, but for rounding.
bool fills(float volume, const TriangleMesh& hull);

/// Convex pieces that together cover a mesh closely. They are kept in the user's cache folder.
std::vector<TriangleMesh> convex_pieces(const TriangleMesh& mesh);

/// The signed distance to the union of convex pieces.
DistanceGrid distance_grid(const std::vector<TriangleMesh>& pieces);

/// The planes of a mesh's faces, facing outwards. Slivers, whose normals are noise, are left out.
std::vector<Eigen::Hyperplane<float, 3>> face_planes(const TriangleMesh& mesh);

}  // namespace deft::assets
