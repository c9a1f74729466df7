#include "topology.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

namespace deft::assets {
namespace {

/// The triangle across an edge.
struct Neighbour {
  int triangle = 0;
  bool opposed = false;  ///< It is wound the other way.
};

struct Neighbours {
  std::array<Neighbour, 3> list{};
  std::size_t count = 0;

  void add(const Neighbour& neighbour) {
    list[count] = neighbour;
    ++count;
  }
};

std::vector<Neighbours> neighbours_in(const TriangleMesh& mesh) {
  std::vector<Neighbours> neighbours(mesh.triangles.size());
  for_each_edge(mesh, [&](std::span<const HalfEdge> sides) {
    if (sides.size() != 2) return;
    const bool opposed = sides[0].from == sides[1].from;
    neighbours[sides[0].triangle].add({sides[1].triangle, opposed});
    neighbours[sides[1].triangle].add({sides[0].triangle, opposed});
  });
  return neighbours;
}

}  // namespace

TriangleMesh joined(const std::vector<TriangleMesh>& parts) {
  TriangleMesh whole;
  for (const TriangleMesh& part : parts) whole.append(part);
  return whole;
}

TriangleMesh welded(const std::vector<Vec3>& vertices, const std::vector<Triangle>& triangles) {
  TriangleMesh mesh;
  boost::unordered_flat_map<std::array<float, 3>, int> numbers;
  boost::unordered_flat_set<Triangle> seen;
  for (Triangle corners : triangles) {
    for (int& corner : corners) {
      const Vec3& at = vertices[corner];
      const auto [entry, fresh] =
          numbers.try_emplace({at.x(), at.y(), at.z()}, static_cast<int>(mesh.vertices.size()));
      if (fresh) mesh.vertices.push_back(at);
      corner = entry->second;
    }
    Triangle sorted = corners;
    std::ranges::sort(sorted);
    if (sorted[0] != sorted[1] && sorted[1] != sorted[2] && seen.insert(sorted).second)
      mesh.triangles.push_back(corners);
  }
  return mesh;
}

void for_each_edge(const TriangleMesh& mesh,
                   const std::function<void(std::span<const HalfEdge>)>& visit) {
  std::vector<HalfEdge> sides;
  sides.reserve(3 * mesh.triangles.size());
  for (int index = 0; index < std::ssize(mesh.triangles); ++index) {
    const auto& [a, b, c] = mesh.triangles[index];
    sides.insert(sides.end(), {{a, b, index}, {b, c, index}, {c, a, index}});
  }
  const auto edge_of = [](const HalfEdge& side) {
    return std::int64_t{std::min(side.from, side.to)} << 32 | std::max(side.from, side.to);
  };
  std::ranges::stable_sort(sides, {}, edge_of);
  for (auto first = sides.begin(); first != sides.end();) {
    const auto last = std::find_if(
        first, sides.end(), [&](const HalfEdge& side) { return edge_of(side) != edge_of(*first); });
    visit({first, last});
    first = last;
  }
}

std::vector<HalfEdge> boundary_edges(const TriangleMesh& mesh) {
  std::vector<HalfEdge> edges;
  for_each_edge(mesh, [&](std::span<const HalfEdge> sides) {
    if (sides.size() == 1) edges.push_back(sides.front());
  });
  return edges;
}

bool is_closed(const TriangleMesh& mesh) {
  bool closed = true;
  for_each_edge(mesh, [&](std::span<const HalfEdge> sides) {
    if (2 * std::ranges::count(sides, sides.front().from, &HalfEdge::from) != std::ssize(sides))
      closed = false;
  });
  return closed;
}

std::vector<Shell> wind_into_shells(TriangleMesh& mesh) {
  const std::vector<Neighbours> neighbours = neighbours_in(mesh);
  std::vector<bool> reached(neighbours.size());
  std::vector<Shell> shells;
  std::vector<bool> turned(neighbours.size());
  for (int seed = 0; seed < std::ssize(neighbours); ++seed) {
    if (reached[seed]) continue;
    reached[seed] = true;
    Shell& shell = shells.emplace_back(Shell{{seed}});
    Shell dissenters;
    for (std::size_t next = 0; next < shell.triangles.size(); ++next) {
      const int own = shell.triangles[next];
      const auto& [list, count] = neighbours[own];
      if (count < list.size()) shell.closed = false;
      for (const auto& [other, opposed] : std::span(list).first(count)) {
        if (reached[other]) continue;
        reached[other] = true;
        turned[other] = turned[own] != opposed;
        if (turned[other]) dissenters.triangles.push_back(other);
        shell.triangles.push_back(other);
      }
    }
    turn_over(mesh, dissenters);
    if (2 * dissenters.triangles.size() > shell.triangles.size()) turn_over(mesh, shell);
    std::ranges::sort(shell.triangles);
  }
  return shells;
}

void turn_over(TriangleMesh& mesh, const Shell& shell) {
  for (const int index : shell.triangles)
    std::swap(mesh.triangles[index][0], mesh.triangles[index][1]);
}

TriangleMesh mesh_of(const TriangleMesh& mesh, const Shell& shell) {
  std::vector<Triangle> triangles;
  triangles.reserve(shell.triangles.size());
  for (const int index : shell.triangles) triangles.push_back(mesh.triangles[index]);
  return welded(mesh.vertices, triangles);
}

double signed_volume(const TriangleMesh& mesh, const Shell& shell, const Vec3& apex) {
  double volume = 0;
  for (const int index : shell.triangles) {
    const auto& [a, b, c] = mesh.triangles[index];
    volume += (mesh.vertices[a] - apex)
                  .cross(mesh.vertices[b] - mesh.vertices[a])
                  .dot(mesh.vertices[c] - mesh.vertices[a]) /
              6;
  }
  return volume;
}

}  // namespace deft::assets
