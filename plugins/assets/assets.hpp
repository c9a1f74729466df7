#pragma once

#include <deft/services/assets.hpp>

namespace deft::assets {

/// As MeshLoader::read.
std::vector<TriangleMesh> read_mesh(const Path& file, float scale);
std::vector<Vec3> read_vertices(const Path& file);

/// Of a closed mesh with unit density. The mass is negative if its faces point inwards.
Inertia unit_inertia(const TriangleMesh& mesh);

/// Convex pieces that together cover a mesh closely. They are kept in the user's cache folder.
std::vector<TriangleMesh> convex_pieces(const TriangleMesh& mesh);

/// The signed distance to the union of convex pieces.
DistanceGrid distance_grid(const std::vector<TriangleMesh>& pieces);

/// The planes of a mesh's faces, facing outwards. Slivers, whose normals are noise, are left out.
std::vector<Eigen::Hyperplane<float, 3>> face_planes(const TriangleMesh& mesh);

}  // namespace deft::assets
