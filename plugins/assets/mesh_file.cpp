// From a mesh file to its triangles.
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <fmt/format.h>

#include <assimp/Importer.hpp>
#include <deft/error.hpp>

#include "assets.hpp"

namespace deft::assets {
namespace {

/// Adds a mesh for each node that has triangles.
void gather_groups(const aiNode& node, const aiScene& scene, const aiMatrix4x4& parent,
                   std::vector<TriangleMesh>& groups) {
  const aiMatrix4x4 frame = parent * node.mTransformation;
  TriangleMesh group;
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& source = *scene.mMeshes[index];
    const std::size_t first = group.vertices.size();
    for (const aiVector3D& local : std::span(source.mVertices, source.mNumVertices)) {
      const aiVector3D at = frame * local;
      if (!std::isfinite(at.x + at.y + at.z)) throw InputError("a vertex is not finite");
      group.vertices.emplace_back(at.x, at.y, at.z);
    }
    for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
      const auto corner = [&](int k) { return static_cast<int>(first + face.mIndices[k]); };
      if (face.mNumIndices == 3) group.triangles.push_back({corner(0), corner(1), corner(2)});
    }
  }
  if (!group.triangles.empty()) groups.push_back(std::move(group));
  for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
    gather_groups(*child, scene, frame, groups);
}

std::vector<TriangleMesh> parse_groups(const std::string& bytes, const char* format, float scale) {
  if (bytes.empty()) throw InputError("not a mesh: it is empty");
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, true);
  const aiScene* scene = importer.ReadFileFromMemory(
      bytes.data(), bytes.size(), aiProcess_Triangulate | aiProcess_ValidateDataStructure, format);
  if (scene == nullptr) throw InputError(fmt::format("not a mesh: {}", importer.GetErrorString()));
  std::vector<TriangleMesh> groups;
  aiMatrix4x4 scaling;
  gather_groups(*scene->mRootNode, *scene, aiMatrix4x4::Scaling(aiVector3D(scale), scaling),
                groups);
  if (groups.empty()) throw InputError("it has no triangles");
  return groups;
}

/// Calls `use` on the file's groups, and puts the file's name before any InputError.
template <class Use>
auto with_groups(const Path& file, float scale, Use use) {
  std::string format = file.extension().string();
  std::ranges::transform(format, format.begin(), [](unsigned char c) { return std::tolower(c); });
  if (format != ".obj" && format != ".stl" && format != ".ply" && format != ".glb" &&
      format != ".dae")
    throw InputError(file.string() + ": a mesh must be an .obj, .stl, .ply, .glb or .dae file");
  const std::string bytes = read_text(file, max_mesh_bytes);
  try {
    return use(parse_groups(bytes, &format[1], scale));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace

TriangleMesh read_triangles(const Path& file) { return with_groups(file, 1, joined); }

std::vector<TriangleMesh> read_mesh(const Path& file, float scale,
                                    std::vector<std::string>* repairs) {
  Repaired repaired = with_groups(file, scale, repair);
  if (repairs != nullptr && repaired.holes > 0) {
    repairs->push_back(
        fmt::format("{} is open in {} place{}, up to {:.0f} mm wide, and was capped and filled; to "
                    "stay hollow, "
                    "it needs a wall with a thickness",
                    file.filename().string(), repaired.holes, repaired.holes == 1 ? "" : "s",
                    1000 * repaired.widest_hole));
  }
  return std::move(repaired.parts);
}

}  // namespace deft::assets
