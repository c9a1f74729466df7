#pragma once

#include <embree4/rtcore.h>

#include <deft/solid.hpp>
#include <memory>

namespace deft {

std::shared_ptr<RTCDeviceTy> start_embree();
/// A scene of one mesh, ready for rays or for placing in another.
std::shared_ptr<RTCSceneTy> scene_of(RTCDevice device, const TriangleMesh& mesh);

/// Casts rays at one mesh, in its own frame, from any thread. Copies share the mesh.
class MeshRays {
 public:
  struct Hit {
    float along = 0;  ///< In lengths of the direction; the limit if the ray missed.
    Vec3 normal;      ///< Of any length.
  };

  explicit MeshRays(const TriangleMesh& mesh);

  [[nodiscard]] Hit cast(const Vec3& origin, const Vec3& direction, float from, float limit) const;

 private:
  std::shared_ptr<RTCDeviceTy> device_;  // It must outlive the scene.
  std::shared_ptr<RTCSceneTy> scene_;
};

}  // namespace deft
