#pragma once

#include <embree4/rtcore.h>

#include <deft/solid.hpp>
#include <deft/state.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace deft::render {

/// A scene's surfaces in Embree, each placed by an instance so that moving them is cheap.
class RayScene {
 public:
  struct Hit {
    Part part;
    Vec3 point;   ///< In the world.
    Vec3 local;   ///< In the part's frame.
    Vec3 normal;  ///< In the world.
  };

  explicit RayScene(const Scene& scene);

  void place(const State& state);
  /// Both may be called from several threads.
  [[nodiscard]] std::optional<Hit> cast(const Vec3& origin, const Vec3& direction) const;
  [[nodiscard]] bool blocked(const Vec3& origin, const Vec3& direction) const;

 private:
  struct Surface {
    Part part;
    std::optional<Shape> shape;  ///< Gives exact normals, where there is one.
    Pose pose{};
  };

  void add(const Surface& surface, const TriangleMesh& mesh);

  std::shared_ptr<RTCDeviceTy> device_;
  std::shared_ptr<RTCSceneTy> world_;
  std::vector<Surface> surfaces_;
};

}  // namespace deft::render
