// Convex decomposition by CoACD, and the cache that spares repeating it.
#include <coacd/coacd.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/hash2/sha2.hpp>
#include <deft/error.hpp>
#include <deft/services/mesh_tensors.hpp>
#include <mutex>
#include <ranges>

#include "assets.hpp"

namespace deft::assets {
namespace {

constexpr const char* cache_format = "deft.hulls";
/// Part of each cache key: raise it with any change to what `decompose` returns.
constexpr int method_version = 2;
constexpr std::size_t working_triangles = 1600;  // CoACD's time grows with their number.
constexpr double concavity = 0.006;              // m

TriangleMesh working_copy(const TriangleMesh& mesh) {
  constexpr float flat = 0.002F;       // Of the mesh's size: less is no feature of a hull.
  constexpr float most_error = 0.01F;  // Likewise.
  if (mesh.triangles.size() <= working_triangles) return mesh;
  // Stopping at the number would leave flat faces in slivers.
  const TriangleMesh light = simplified(mesh, 0, flat);
  return light.triangles.size() <= working_triangles
             ? light
             : simplified(mesh, working_triangles, most_error);
}

std::vector<coacd::Mesh> run_coacd(const TriangleMesh& mesh) {
  static std::once_flag quiet;
  std::call_once(quiet, [] { coacd::set_log_level("off"); });
  coacd::Mesh input{{}, mesh.triangles};
  for (const Vec3& vertex : mesh.vertices)
    input.vertices.push_back({vertex.x(), vertex.y(), vertex.z()});
  // CoACD measures in halves of the mesh's longest side. Under 0.08 it can take a minute.
  const double threshold = std::clamp(2 * concavity / mesh.bounds().sizes().maxCoeff(), 0.08, 0.12);
  const auto run = [&](const char* remesh) {
    return coacd::CoACD(input, threshold, /*max_convex_hull=*/-1, remesh, /*prep_resolution=*/60,
                        /*sample_resolution=*/1000, /*mcts_nodes=*/10, /*mcts_iteration=*/30,
                        /*mcts_max_depth=*/2);
  };
  try {
    return run("auto");
  } catch (const std::runtime_error&) {
    return run("on");  // It fails on slivers, and its own remeshing leaves none.
  }
}

std::vector<TriangleMesh> decompose(const TriangleMesh& mesh) {
  const TriangleMesh light = working_copy(mesh);
  // Simplifying dents a surface, so it is the mesh's own volume that tells if it is convex.
  if (TriangleMesh hull = convex_hull(light.vertices); fills(unit_inertia(mesh).mass, hull))
    return {std::move(hull)};
  std::vector<TriangleMesh> pieces;
  for (const coacd::Mesh& hull : run_coacd(light)) {
    TriangleMesh piece{{}, hull.indices};
    for (const auto& vertex : hull.vertices)
      piece.vertices.emplace_back(Eigen::Vector3d(vertex.data()).cast<float>());
    constexpr float least_volume = 1e-9F;  // m^3
    if (unit_inertia(piece).mass > least_volume) pieces.push_back(std::move(piece));
  }
  if (pieces.empty()) throw InputError("the mesh could not be split into convex pieces");
  return pieces;
}

/// Empty if the user has no home to keep it in.
Path cache_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return Path(value == nullptr ? "" : value);
  };
  if (Path own = variable("DEFT_CACHE"); !own.empty()) return own;
  for (const Path& shared : {variable("XDG_CACHE_HOME"), variable("HOME") / ".cache"}) {
    if (shared.is_absolute()) return shared / "deft";
  }
  return {};
}

std::string cache_key(const TriangleMesh& mesh) {
  boost::hash2::sha2_256 hash;
  hash.update(mesh.vertices.data(), mesh.vertices.size() * sizeof(Vec3));
  hash.update(mesh.triangles.data(), mesh.triangles.size() * sizeof(mesh.triangles[0]));
  return fmt::format("hulls-{}-{:.32}", method_version, to_string(hash.result()));
}

std::vector<TriangleMesh> read_cached(const Path& path) {
  std::vector<TriangleMesh> pieces;
  try {
    const TensorFile file = TensorFile::read(path, cache_format);
    while (2 * pieces.size() < file.tensors.size())
      pieces.push_back(get_mesh(file, std::to_string(pieces.size())));
  } catch (const InputError&) {
    pieces.clear();  // An absent or damaged entry is made again.
  }
  return pieces;
}

void write_cached(const Path& path, const std::vector<TriangleMesh>& pieces) {
  TensorFile file{.format = cache_format};
  for (const auto [index, piece] : std::views::enumerate(pieces))
    put_mesh(file, std::to_string(index), piece);
  try {
    std::filesystem::create_directories(path.parent_path());
    file.write(path);
  } catch (const std::system_error& error) {
    fmt::print(stderr, "deft: the mesh's hulls were not cached: {}\n", error.what());
  }
}

}  // namespace

std::vector<TriangleMesh> convex_pieces(const TriangleMesh& mesh) {
  const Path folder = cache_folder();
  if (folder.empty()) return decompose(mesh);
  const Path path = folder / (cache_key(mesh) + ".safetensors");
  std::vector<TriangleMesh> pieces = read_cached(path);
  if (pieces.empty()) {
    pieces = decompose(mesh);
    write_cached(path, pieces);
  }
  return pieces;
}

}  // namespace deft::assets
