// The distance grid of a union of convex pieces. Signs come from the pieces' planes, so they are
// exact whatever holes the scan had.
#include <mesh_rays.hpp>
#include <utility>

#include "assets.hpp"

namespace deft::assets {
namespace {

using Node = Eigen::Vector3i;

constexpr float finest_spacing = 0.0025F;  // m
constexpr float most_nodes = 600'000;
/// Nodes this near a piece count as inside it, m, so that the cuts between pieces are no surface.
constexpr float seam = 0.0003F;

/// Gives each node the source that costs it least, by passing sources on between neighbours.
class Spreader {
 public:
  explicit Spreader(const DistanceGrid& grid)
      : grid_(grid),
        size_(grid.size.data()),
        sources_(size_.prod(), -1),
        costs_(size_.prod(), unlimited) {}

  [[nodiscard]] int index(const Node& node) const {
    return node.x() + size_.x() * (node.y() + size_.y() * node.z());
  }
  [[nodiscard]] Vec3 position(const Node& node) const {
    return grid_.origin + grid_.spacing * node.cast<float>();
  }
  [[nodiscard]] const std::vector<float>& costs() const { return costs_; }

  /// Visits the nodes of every cell that `box` meets.
  template <class Visit>
  void each_node(const Eigen::AlignedBox3f& box, Visit visit) const {
    const Node low = ((box.min() - grid_.origin) / grid_.spacing).cast<int>();
    const Node high = ((box.max() - grid_.origin) / grid_.spacing).cast<int>().array() + 1;
    for (int z = low.z(); z <= high.z(); ++z) {
      for (int y = low.y(); y <= high.y(); ++y) {
        for (int x = low.x(); x <= high.x(); ++x) visit(Node(x, y, z));
      }
    }
  }

  void offer(int at, int source, float cost) {
    if (cost >= costs_[at]) return;
    costs_[at] = cost;
    sources_[at] = source;
  }

  /// Sweeps along each axis in both directions, twice. Only nodes that are `open` may change.
  template <class Open, class Cost>
  void spread(Open open, Cost cost) {
    for (const int direction : {1, -1, 1, -1}) {
      const Node start = direction > 0 ? Node::Zero() : Node(size_.array() - 1);
      for (int z = 0; z < size_.z(); ++z) {
        for (int y = 0; y < size_.y(); ++y) {
          for (int x = 0; x < size_.x(); ++x) {
            const Node node = start + direction * Node(x, y, z);
            if (open(index(node))) pull(node, direction, {x > 0, y > 0, z > 0}, cost);
          }
        }
      }
    }
  }

 private:
  template <class Cost>
  void pull(const Node& node, int direction, const std::array<bool, 3>& has_neighbour, Cost cost) {
    const int at = index(node);
    for (int axis = 0, tried = -1; axis < 3; ++axis) {
      if (!has_neighbour[axis]) continue;
      const int source = sources_[index(node - direction * Node::Unit(axis))];
      if (source >= 0 && source != sources_[at] && source != std::exchange(tried, source))
        offer(at, source, cost(position(node), source));
    }
  }

  const DistanceGrid& grid_;
  Node size_;
  std::vector<int> sources_;
  std::vector<float> costs_;
};

DistanceGrid empty_grid(const Eigen::AlignedBox3f& bounds) {
  const Vec3 extent = bounds.sizes().array() + 2 * DistanceGrid::padding;
  DistanceGrid grid{.spacing = std::max(finest_spacing, std::cbrt(extent.prod() / most_nodes))};
  const Vec3 cells = (extent / grid.spacing).array().ceil() + 2;
  grid.origin = bounds.center() - cells * grid.spacing / 2;
  for (int axis = 0; axis < 3; ++axis) grid.size[axis] = static_cast<int>(cells[axis]) + 1;
  return grid;
}

}  // namespace

std::vector<Eigen::Hyperplane<float, 3>> face_planes(const TriangleMesh& mesh) {
  std::vector<Eigen::Hyperplane<float, 3>> planes;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3 one = mesh.vertices[b] - mesh.vertices[a];
    const Vec3 other = mesh.vertices[c] - mesh.vertices[a];
    constexpr float least_width = 2e-5F;  // m
    if (const Vec3 normal = one.cross(other);
        normal.norm() > least_width * (one.norm() + other.norm()))
      planes.emplace_back(normal.normalized(), mesh.vertices[a]);
  }
  return planes;
}

DistanceGrid distance_grid(const std::vector<TriangleMesh>& pieces) {
  TriangleMesh all;
  for (const TriangleMesh& piece : pieces) all.append(piece);
  DistanceGrid grid = empty_grid(all.bounds());
  std::vector<std::array<Vec3, 3>> triangles;
  triangles.reserve(all.triangles.size());
  for (const auto& [a, b, c] : all.triangles)
    triangles.push_back({all.vertices[a], all.vertices[b], all.vertices[c]});

  Spreader outer(grid);
  std::vector<bool> inside(outer.costs().size());
  for (const TriangleMesh& piece : pieces) {
    auto planes = face_planes(piece);
    outer.each_node(piece.bounds(), [&](const Node& node) {
      const auto beyond =
          std::ranges::find_if(planes, [point = outer.position(node)](const auto& plane) {
            return plane.signedDistance(point) > seam;
          });
      if (beyond == planes.end()) {
        inside[outer.index(node)] = true;
      } else {
        std::swap(*beyond, planes.front());  // It is likely to rule out the next node too.
      }
    });
  }
  const auto to_triangle = [&](const Vec3& point, int source) {
    return (point - nearest_on_triangle(point, triangles[source])).norm();
  };
  for (int source = 0; source < std::ssize(triangles); ++source) {
    const auto& [a, b, c] = triangles[source];
    const Vec3 normal = (b - a).cross(c - a).normalized();
    outer.each_node({a.cwiseMin(b).cwiseMin(c), a.cwiseMax(b).cwiseMax(c)}, [&](const Node& node) {
      if (const Vec3 point = outer.position(node);
          std::abs(normal.dot(point - a)) < 2 * grid.spacing)
        outer.offer(outer.index(node), source, to_triangle(point, source));
    });
  }
  outer.spread([&](int at) { return !inside[at]; }, to_triangle);
  grid.values = outer.costs();

  // An inner node is at least as deep as the way to any outer node, less that node's distance.
  Spreader inner(grid);
  std::vector<Vec3> positions;
  for (int at = 0; at < std::ssize(inside); ++at) {
    const auto [rows, x] = std::div(at, grid.size[0]);
    const auto [z, y] = std::div(rows, grid.size[1]);
    positions.push_back(inner.position({x, y, z}));
    if (!inside[at]) inner.offer(at, at, 0);
  }
  inner.spread([&](int at) { return inside[at]; },
               [&](const Vec3& point, int source) {
                 return (point - positions[source]).norm() - grid.values[source];
               });
  for (std::size_t at = 0; at < inside.size(); ++at) {
    if (inside[at]) grid.values[at] = -inner.costs()[at];
  }
  return grid;
}

}  // namespace deft::assets
