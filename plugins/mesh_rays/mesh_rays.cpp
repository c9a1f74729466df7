#include "mesh_rays.hpp"

#include <stdexcept>

namespace deft {

MeshRays::MeshRays(const TriangleMesh& mesh) : device_(rtcNewDevice(nullptr), rtcReleaseDevice) {
  if (!device_) throw std::runtime_error("Embree did not start");
  RTCGeometry triangles = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  const auto fill = [&]<class Item>(RTCBufferType type, RTCFormat format,
                                    const std::vector<Item>& items) {
    std::ranges::copy(items, static_cast<Item*>(rtcSetNewGeometryBuffer(
                                 triangles, type, 0, format, sizeof(Item), items.size())));
  };
  fill(RTC_BUFFER_TYPE_VERTEX, RTC_FORMAT_FLOAT3, mesh.vertices);
  fill(RTC_BUFFER_TYPE_INDEX, RTC_FORMAT_UINT3, mesh.triangles);
  rtcCommitGeometry(triangles);
  scene_.reset(rtcNewScene(device_.get()), rtcReleaseScene);
  rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);  // No ray slips between two triangles.
  rtcAttachGeometry(scene_.get(), triangles);
  rtcReleaseGeometry(triangles);
  rtcCommitScene(scene_.get());
}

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
