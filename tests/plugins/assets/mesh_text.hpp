#pragma once

#include <fmt/format.h>

#include <deft/solid.hpp>

namespace deft::test {

/// With a group for each mesh.
inline std::string as_obj(const std::vector<TriangleMesh>& groups,
                          const std::string& line_end = "\n") {
  std::string text;
  std::size_t first = 1;
  for (const TriangleMesh& mesh : groups) {
    text += fmt::format("g from{}{}", first, line_end);
    for (const Vec3& v : mesh.vertices)
      text += fmt::format("v {} {} {}{}", v.x(), v.y(), v.z(), line_end);
    for (const auto& [a, b, c] : mesh.triangles)
      text += fmt::format("f {} {} {}{}", first + a, first + b, first + c, line_end);
    first += mesh.vertices.size();
  }
  return text;
}

}  // namespace deft::test
