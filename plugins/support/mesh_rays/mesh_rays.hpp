#pragma once

#include <embree4/rtcore.h>

#include <deft/solid.hpp>
#include <memory>

namespace deft {

std::shared_ptr<RTCDeviceTy> start_embree();
/// A scene of one mesh, ready for rays or for placing in another.
std::shared_ptr<RTCSceneTy> scene_of(RTCDevice device, const TriangleMesh& mesh);

Vec3 nearest_on_triangle(const Vec3& point, const std::array<Vec3, 3>& corners);

/// Casts rays at one mesh, in its own frame, from any thread. Copies share the mesh.
class MeshRays {
 public:
  struct Hit {
    float along = 0;  ///< In lengths of the direction; the limit if the ray missed.
    Vec3 normal;      ///< Of any length.
  };

  explicit MeshRays(const TriangleMesh& mesh);

  [[nodiscard]] Hit cast(const Vec3& origin, const Vec3& direction, float from, float limit) const;
  /// How many times the mesh, if closed, wraps the point: 1 inside a plain solid and 0 outside.
  [[nodiscard]] int winding_number(const Vec3& point) const;
  /// The mesh's nearest point. It must have a triangle.
  [[nodiscard]] Vec3 nearest(const Vec3& point) const;

 private:
  std::shared_ptr<RTCDeviceTy> device_;  // It must outlive the scene.
  std::shared_ptr<RTCSceneTy> scene_;
};

}  // namespace deft
