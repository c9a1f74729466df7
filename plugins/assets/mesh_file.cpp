// Reads a mesh file and repairs what scans and exporters commonly leave: split vertices, holes and
// faces that point inwards.
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <assimp/Importer.hpp>
#include <boost/pending/disjoint_sets.hpp>
#include <deft/error.hpp>
#include <map>

#include "assets.hpp"

namespace deft::assets {
namespace {

/// Joins corners at the same position, and drops the triangles that then have no area.
class Welder {
 public:
  void add(const aiNode& node, const aiScene& scene, const aiMatrix4x4& frame) {
    for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
      const aiMesh& source = *scene.mMeshes[index];
      for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
        if (face.mNumIndices != 3) continue;
        const auto corner = [&](int k) {
          return vertex(frame * source.mVertices[face.mIndices[k]]);
        };
        const std::array ids{corner(0), corner(1), corner(2)};
        if (ids[0] != ids[1] && ids[1] != ids[2] && ids[2] != ids[0]) mesh.triangles.push_back(ids);
      }
    }
  }

  TriangleMesh mesh;

 private:
  int vertex(const aiVector3D& at) {
    if (!std::isfinite(at.x + at.y + at.z)) throw InputError("a vertex is not finite");
    const auto [entry, fresh] = known_.try_emplace({at.x, at.y, at.z}, mesh.vertices.size());
    if (fresh) mesh.vertices.emplace_back(at.x, at.y, at.z);
    return entry->second;
  }

  std::map<std::array<float, 3>, int> known_;
};

void gather_parts(const aiNode& node, const aiScene& scene, const aiMatrix4x4& parent,
                  std::vector<TriangleMesh>& parts) {
  const aiMatrix4x4 frame = parent * node.mTransformation;
  Welder welder;
  welder.add(node, scene, frame);
  if (!welder.mesh.triangles.empty()) parts.push_back(std::move(welder.mesh));
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    gather_parts(*child, scene, frame, parts);
}

/// Caps each rim of unmatched edges with a fan. That also cancels faces wound the wrong way.
void close_holes(TriangleMesh& mesh) {
  std::map<std::pair<int, int>, int> surplus;  // Of edges that run upwards in vertex number.
  for (const auto& corners : mesh.triangles) {
    for (int k = 0; k < 3; ++k) {
      const int from = corners[k];
      const int to = corners[(k + 1) % 3];
      surplus[std::minmax(from, to)] += from < to ? 1 : -1;
    }
  }
  std::erase_if(surplus, [](const auto& entry) { return entry.second == 0; });
  boost::disjoint_sets_with_storage<> rims(mesh.vertices.size());
  for (const auto& [edge, count] : surplus) rims.union_set(edge.first, edge.second);

  std::map<int, std::vector<std::pair<int, int>>> holes;
  for (const auto& [edge, count] : surplus) {
    auto& rim = holes[rims.find_set(edge.first)];
    rim.insert(rim.end(), std::abs(count), count > 0 ? std::pair(edge.second, edge.first) : edge);
  }
  for (const auto& [root, rim] : holes) {
    Vec3 middle = Vec3::Zero();
    for (const auto& [from, to] : rim) {
      middle += mesh.vertices[from] / rim.size();
      mesh.triangles.push_back({from, to, static_cast<int>(mesh.vertices.size())});
    }
    mesh.vertices.push_back(middle);
  }
}

/// Calls `use` on the file's scene, and puts the file's name before any InputError.
template <class Use>
auto with_scene(const Path& file, unsigned steps, Use use) {
  std::string format = file.extension().string();
  std::ranges::transform(format, format.begin(), [](unsigned char c) { return std::tolower(c); });
  if (format != ".obj" && format != ".stl" && format != ".ply" && format != ".glb" &&
      format != ".dae")
    throw InputError(file.string() + ": a mesh must be an .obj, .stl, .ply, .glb or .dae file");
  const std::string bytes = read_text(file, max_mesh_bytes);
  try {
    Assimp::Importer importer;
    importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
    const aiScene* scene = importer.ReadFileFromMemory(
        bytes.data(), bytes.size(), steps | aiProcess_ValidateDataStructure, &format[1]);
    if (scene == nullptr)
      throw InputError(fmt::format("not a mesh: {}", importer.GetErrorString()));
    return use(*scene);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace

/// Sums the tetrahedra from a point near the mesh to each face.
Inertia unit_inertia(const TriangleMesh& mesh) {
  const Vec3 apex = mesh.bounds().center();
  double volume = 0;
  Eigen::Vector3d moment = Eigen::Vector3d::Zero();
  Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
  for (const auto& triangle : mesh.triangles) {
    Eigen::Matrix3d corners;
    for (int k = 0; k < 3; ++k) corners.col(k) = (mesh.vertices[triangle[k]] - apex).cast<double>();
    const double part = corners.determinant() / 6;
    const Eigen::Vector3d sum = corners.rowwise().sum();
    volume += part;
    moment += part / 4 * sum;
    spread += part / 20 * (corners * corners.transpose() + sum * sum.transpose());
  }
  if (volume == 0) return {};
  spread -= moment * moment.transpose() / volume;
  return {static_cast<float>(volume), apex + (moment / volume).cast<float>(),
          (spread.trace() * Eigen::Matrix3d::Identity() - spread).cast<float>()};
}

std::vector<Vec3> read_vertices(const Path& file) {
  return with_scene(file, aiProcess_PreTransformVertices, [](const aiScene& scene) {
    std::vector<Vec3> points;
    for (const aiMesh* mesh : std::span(scene.mMeshes, scene.mNumMeshes)) {
      for (const aiVector3D& at : std::span(mesh->mVertices, mesh->mNumVertices))
        points.emplace_back(at.x, at.y, at.z);
    }
    return points;
  });
}

std::vector<TriangleMesh> read_mesh(const Path& file, float scale) {
  return with_scene(file, aiProcess_Triangulate, [scale](const aiScene& scene) {
    std::vector<TriangleMesh> parts;
    aiMatrix4x4 scaling;
    gather_parts(*scene.mRootNode, scene, aiMatrix4x4::Scaling(aiVector3D(scale), scaling), parts);
    if (parts.empty()) throw InputError("it has no triangles");
    TriangleMesh whole;
    for (TriangleMesh& part : parts) {
      close_holes(part);
      whole.append(part);
    }
    const Inertia inertia = unit_inertia(whole);
    if (std::abs(inertia.mass) <= 1e-5F * std::pow(whole.bounds().sizes().maxCoeff(), 3.F))
      throw InputError("it is flat, or encloses no volume");
    if (inertia.mass > 0) return parts;
    for (TriangleMesh& part : parts) {
      for (auto& corners : part.triangles) std::swap(corners[0], corners[1]);
    }
    return parts;
  });
}

}  // namespace deft::assets
