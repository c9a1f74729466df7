// Mends what exporters and scanners leave: groups that cut across a surface, split vertices,
// doubled faces, holes, and faces that point inwards.
#include <boost/pending/disjoint_sets.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <deft/error.hpp>
#include <map>
#include <mesh_rays.hpp>
#include <surface_samples.hpp>

#include "topology.hpp"

namespace deft::assets {
namespace {

Vec3 mean_vertex(const TriangleMesh& mesh) {
  Eigen::Vector3d sum = Eigen::Vector3d::Zero();
  for (const Vec3& vertex : mesh.vertices) sum += vertex.cast<double>();
  return (sum / static_cast<double>(mesh.vertices.size())).cast<float>();
}

/// Groups whose boundaries meet are pieces of one surface. The others are parts as they stand.
std::vector<TriangleMesh> parts_of(const std::vector<TriangleMesh>& groups) {
  std::vector<TriangleMesh> pieces;
  boost::disjoint_sets_with_storage<> surfaces(groups.size());
  boost::unordered_flat_map<std::array<float, 3>, std::size_t> first_group_at;
  for (const TriangleMesh& group : groups) {
    const std::size_t number = pieces.size();
    const TriangleMesh& piece = pieces.emplace_back(welded(group.vertices, group.triangles));
    if (groups.size() == 1) return pieces;
    for (const HalfEdge& edge : boundary_edges(piece)) {
      for (const Vec3& at : {piece.vertices[edge.from], piece.vertices[edge.to]}) {
        const auto entry = first_group_at.try_emplace({at.x(), at.y(), at.z()}, number).first;
        surfaces.union_set(number, entry->second);
      }
    }
  }
  std::map<std::size_t, TriangleMesh> gathered;
  for (std::size_t number = 0; number < pieces.size(); ++number)
    gathered[surfaces.find_set(number)].append(pieces[number]);
  std::vector<TriangleMesh> parts;
  parts.reserve(gathered.size());
  for (const auto& [root, part] : gathered) parts.push_back(welded(part.vertices, part.triangles));
  return parts;
}

/// Drops the stray triangles that a scan's simplification leaves, if it is closed without them.
void drop_fins(TriangleMesh& part) {
  constexpr std::size_t most_fin_triangles = 4;
  constexpr float most_share = 0.005F;  // Of the area.
  Shell body;
  for (const Shell& shell : wind_into_shells(part)) {
    if (shell.closed || shell.triangles.size() > most_fin_triangles)
      body.triangles.insert(body.triangles.end(), shell.triangles.begin(), shell.triangles.end());
  }
  if (body.triangles.size() == part.triangles.size()) return;
  TriangleMesh trimmed = mesh_of(part, body);
  if (surface_area(trimmed) > (1 - most_share) * surface_area(part) && is_closed(trimmed))
    part = std::move(trimmed);
}

/// Whether another face lies within `reach` of the edge, as at a crack or where a wall ends on
/// another. It would cross three sides of a square about the edge; the edge's own takes the fourth.
bool is_sealed(const TriangleMesh& part, const HalfEdge& edge, const MeshRays& whole, float reach) {
  const Triangle& corners = part.triangles[edge.triangle];
  const Vec3& start = part.vertices[edge.from];
  const Vec3 along = part.vertices[edge.to] - start;
  const Vec3& third = part.vertices[corners[0] + corners[1] + corners[2] - edge.from - edge.to];
  const Vec3 up = reach * along.cross(third - start).normalized();
  const Vec3 out = along.normalized().cross(up);
  const Vec3 middle = start + along / 2;
  const auto crosses = [&](const Vec3& from, const Vec3& to) {
    return whole.cast(middle + from, to - from, 0, 1).along < 1;
  };
  return up.isZero(0) || crosses(up - out, up + out) || crosses(up + out, out - up) ||
         crosses(out - up, -up - out);
}

/// Closes the rim with a fan, and returns its width.
float cap(TriangleMesh& part, const std::vector<HalfEdge>& rim) {
  Vec3 middle = Vec3::Zero();
  for (const HalfEdge& edge : rim) middle += part.vertices[edge.from] + part.vertices[edge.to];
  middle /= 2 * static_cast<float>(rim.size());
  float width = 0;
  for (const HalfEdge& edge : rim) {
    part.triangles.push_back({edge.to, edge.from, static_cast<int>(part.vertices.size())});
    width = std::max(width, 2 * (part.vertices[edge.from] - middle).norm());
  }
  part.vertices.push_back(middle);
  return width;
}

std::vector<std::vector<HalfEdge>> rims_of(const TriangleMesh& part) {
  const std::vector<HalfEdge> edges = boundary_edges(part);
  boost::disjoint_sets_with_storage<> connected(part.vertices.size());
  for (const HalfEdge& edge : edges) connected.union_set(edge.from, edge.to);
  std::map<int, std::vector<HalfEdge>> gathered;
  for (const HalfEdge& edge : edges) gathered[connected.find_set(edge.from)].push_back(edge);
  std::vector<std::vector<HalfEdge>> rims;
  rims.reserve(gathered.size());
  for (auto& [root, rim] : gathered) rims.push_back(std::move(rim));
  return rims;
}

void cap_holes(Repaired& mesh) {
  std::vector<std::vector<std::vector<HalfEdge>>> rims;
  std::ranges::transform(mesh.parts, std::back_inserter(rims), rims_of);
  if (std::ranges::all_of(rims, [](const auto& own) { return own.empty(); })) return;
  const TriangleMesh whole = joined(mesh.parts);
  const MeshRays rays(whole);
  const float reach = resolution_of(whole);
  for (std::size_t index = 0; index < rims.size(); ++index) {
    TriangleMesh& part = mesh.parts[index];
    for (const std::vector<HalfEdge>& rim : rims[index]) {
      std::vector<HalfEdge> open = rim;
      std::erase_if(open, [&](const HalfEdge& edge) { return is_sealed(part, edge, rays, reach); });
      if (open.size() < 2) continue;
      // A rough scan can make a few edges of a true hole seem sealed.
      const float width = cap(part, 2 * open.size() > rim.size() ? rim : open);
      mesh.widest_hole = std::max(mesh.widest_hole, width);
      ++mesh.holes;
    }
  }
}

/// Whether a shell that faces outwards lies wholly within others.
bool is_buried(const TriangleMesh& shell, const MeshRays& whole, float clearance) {
  constexpr int probes = 200;
  return std::ranges::all_of(surface_samples(shell, probes), [&](const SurfaceSample& sample) {
    return whole.winding_number(sample.point + clearance * sample.normal) > 0;
  });
}

/// A shell that is buried, and was wound against the largest one, is a cavity and faces inwards.
void face_outwards(std::vector<TriangleMesh>& parts) {
  struct Found {
    TriangleMesh* part;
    Shell shell;
    double volume;  ///< As it was wound.
  };
  std::vector<Found> all;
  for (TriangleMesh& part : parts) {
    const Vec3 apex = mean_vertex(part);
    for (Shell& shell : wind_into_shells(part)) {
      const double volume = signed_volume(part, shell, apex);
      if (volume < 0) turn_over(part, shell);
      all.push_back({&part, std::move(shell), volume});
    }
  }
  const double largest = std::ranges::max_element(all, {}, [](const Found& one) {
                           return std::abs(one.volume);
                         })->volume;
  std::erase_if(all,
                [=](const Found& one) { return !one.shell.closed || one.volume * largest >= 0; });
  if (all.empty()) return;
  const TriangleMesh whole = joined(parts);
  const MeshRays rays(whole);
  const float clearance = resolution_of(whole);
  for (const auto& [part, shell, volume] : all) {
    if (is_buried(mesh_of(*part, shell), rays, clearance)) turn_over(*part, shell);
  }
}

}  // namespace

bool is_flat(const TriangleMesh& mesh) {
  const Vec3 apex = mean_vertex(mesh);
  double swept = 0;
  for (const auto& [a, b, c] : mesh.triangles) {
    const Vec3& corner = mesh.vertices[a];
    swept +=
        std::abs((mesh.vertices[b] - corner).cross(mesh.vertices[c] - corner).dot(corner - apex)) /
        6;
  }
  constexpr double least_share = 1e-5;  // Of the cube around it.
  return !(swept > least_share * std::pow(mesh.bounds().sizes().maxCoeff(), 3));
}

Repaired repair(const std::vector<TriangleMesh>& groups) {
  Repaired mesh{parts_of(groups)};
  std::erase_if(mesh.parts, [](const TriangleMesh& part) { return part.triangles.empty(); });
  if (is_flat(joined(mesh.parts))) throw InputError("it is flat, or encloses no volume");
  for (TriangleMesh& part : mesh.parts) drop_fins(part);
  cap_holes(mesh);
  face_outwards(mesh.parts);
  return mesh;
}

}  // namespace deft::assets
