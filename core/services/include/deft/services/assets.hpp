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
  /// is welded and faces outwards, with its holes closed. Throws InputError.
  [[nodiscard]] virtual std::vector<TriangleMesh> read(const Path& file, float scale) const = 0;
  /// Only the points of such a file, which is much faster. It may be open or flat.
  [[nodiscard]] virtual std::vector<Vec3> read_vertices(const Path& file) const = 0;
  /// An object of uniform density. If the parts are `convex`, they collide exactly as they are;
  /// otherwise their union is split into hulls, which takes seconds and is cached by content.
  [[nodiscard]] virtual Object make_object(const std::vector<TriangleMesh>& parts, float mass,
                                           bool convex) const = 0;
};

}  // namespace deft

#define DEFT_MESH_LOADER(name, Class) DEFT_EXPORT(assets, MeshLoader, name, Class)
