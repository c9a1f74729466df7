#pragma once

#include <deft/files.hpp>
#include <deft/plugin.hpp>
#include <deft/solid.hpp>
#include <vector>

namespace deft {

inline constexpr std::size_t max_mesh_bytes = std::size_t{256} << 20U;

/// Turns mesh files into objects that every backend can simulate.
class MeshLoader {
 public:
  using Context = PluginContext;
  static constexpr std::string_view kind = "assets";

  virtual ~MeshLoader() = default;

  /// The parts of an OBJ, STL, PLY, GLB or DAE file, with coordinates multiplied by `scale`. Each
  /// is welded and faces outwards, with its holes capped. A cap may be wrong, so `repairs` is told
  /// of it. Throws InputError.
  [[nodiscard]] virtual std::vector<TriangleMesh> read(
      const Path& file, float scale, std::vector<std::string>* repairs = nullptr) const = 0;
  /// The triangles of such a file as they are, which is much faster. They may be open or flat.
  [[nodiscard]] virtual TriangleMesh read_triangles(const Path& file) const = 0;
  /// All that the parts enclose, at uniform density. If they are `convex`, they collide exactly as
  /// they are; otherwise their union is split into hulls, which takes seconds and is cached.
  [[nodiscard]] virtual Object make_object(const std::vector<TriangleMesh>& parts, float mass,
                                           bool convex) const = 0;
};

}  // namespace deft

#define DEFT_MESH_LOADER(name, Class) DEFT_EXPORT(assets, MeshLoader, name, Class)
