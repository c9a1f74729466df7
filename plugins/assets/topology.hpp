// How a mesh's triangles hang together.
#pragma once

#include <functional>
#include <span>

#include "assets.hpp"

namespace deft::assets {

using Triangle = std::array<int, 3>;

/// The triangles with one vertex for each position, less those that then repeat or have no area.
TriangleMesh welded(const std::vector<Vec3>& vertices, const std::vector<Triangle>& triangles);

/// One triangle's side of an edge.
struct HalfEdge {
  int from = 0;
  int to = 0;
  int triangle = 0;
};

/// Calls `visit` for each edge, with all the sides that it has.
void for_each_edge(const TriangleMesh& mesh,
                   const std::function<void(std::span<const HalfEdge>)>& visit);

/// The edges that have a single triangle.
std::vector<HalfEdge> boundary_edges(const TriangleMesh& mesh);

/// Whether every edge is run as often one way as the other.
bool is_closed(const TriangleMesh& mesh);

/// Triangles that are joined by edges which no third one shares.
struct Shell {
  std::vector<int> triangles;
  bool closed = true;  ///< All of its edges are such.
};

/// Also winds each shell one way: the way that most of its triangles had.
std::vector<Shell> wind_into_shells(TriangleMesh& mesh);

void turn_over(TriangleMesh& mesh, const Shell& shell);
TriangleMesh mesh_of(const TriangleMesh& mesh, const Shell& shell);
/// Of the cones from `apex` to the triangles; negative if they face it.
double signed_volume(const TriangleMesh& mesh, const Shell& shell, const Vec3& apex);

}  // namespace deft::assets
