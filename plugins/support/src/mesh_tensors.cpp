#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/services/mesh_tensors.hpp>

namespace deft {

void put_mesh(TensorFile& file, const std::string& name, const TriangleMesh& mesh) {
  const auto put = [&](const char* suffix, const auto& triples) {
    Tensor& tensor = file.tensors[name + suffix] = {{std::ssize(triples), 3}, {}};
    for (const auto& triple : triples)
      tensor.values.insert(tensor.values.end(), triple.begin(), triple.end());
  };
  put(".vertices", mesh.vertices);
  put(".triangles", mesh.triangles);
}

TriangleMesh get_mesh(const TensorFile& file, const std::string& name) {
  const std::vector<float>& coordinates = file.at(name + ".vertices", {-1, 3}).values;
  const std::vector<float>& corners = file.at(name + ".triangles", {-1, 3}).values;
  TriangleMesh mesh;
  for (std::size_t at = 0; at < coordinates.size(); at += 3)
    mesh.vertices.emplace_back(&coordinates[at]);
  mesh.triangles.resize(corners.size() / 3);
  for (std::size_t at = 0; at < corners.size(); ++at) {
    if (corners[at] < 0 || corners[at] >= static_cast<float>(mesh.vertices.size()))
      throw InputError(fmt::format("{}: a triangle of '{}' names no vertex", file.source, name));
    mesh.triangles[at / 3][at % 3] = static_cast<int>(corners[at]);
  }
  return mesh;
}

}  // namespace deft
