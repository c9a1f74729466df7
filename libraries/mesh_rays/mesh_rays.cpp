#include "mesh_rays.hpp"

#include <stdexcept>

namespace deft {

std::shared_ptr<RTCDeviceTy> start_embree() {
  std::shared_ptr<RTCDeviceTy> device(rtcNewDevice(nullptr), rtcReleaseDevice);
  if (!device) throw std::runtime_error("Embree did not start");
  return device;
}

std::shared_ptr<RTCSceneTy> scene_of(RTCDevice device, const TriangleMesh& mesh) {
  RTCGeometry triangles = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
  const auto fill = [&]<class Item>(RTCBufferType type, RTCFormat format,
                                    const std::vector<Item>& items) {
    std::ranges::copy(items, static_cast<Item*>(rtcSetNewGeometryBuffer(
                                 triangles, type, 0, format, sizeof(Item), items.size())));
  };
  fill(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.vertices);
  fill(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
  rtcCommitGeometry(triangles);
  std::shared_ptr<RTCSceneTy> scene(rtcNewScene(device), rtcReleaseScene);
  rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST);  // No ray slips between two triangles.
  rtcAttachGeometry(scene.get(), triangles);
  rtcReleaseGeometry(triangles);
  rtcCommitScene(scene.get());
  return scene;
}

MeshRays::MeshRays(const TriangleMesh& mesh)
    : device_(start_embree()), scene_(scene_of(device_.get(), mesh)) {}

MeshRays::Hit MeshRays::cast(const Vec3& origin, const Vec3& direction, float from,
                             float limit) const {
  RTCRayHit query{{origin.x(), origin.y(), origin.z(), from, direction.x(), direction.y(),
                   direction.z(), 0, limit, ~0U, 0, 0},
                  {}};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(scene_.get(), &query);
  return {query.ray.tfar, {query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z}};
}

}  // namespace deft
