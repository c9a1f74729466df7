#include "mesh_rays.hpp"

#include <stdexcept>

namespace deft {
namespace {

RTCRayHit ray_query(const Vec3& origin, const Vec3& direction, float from, float limit) {
  RTCRayHit query{{origin.x(), origin.y(), origin.z(), from, direction.x(), direction.y(),
                   direction.z(), 0, limit, ~0U, 0, 0},
                  {}};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  return query;
}

struct CrossingCount : RTCRayQueryContext {
  Vec3 direction;
  int exits = 0;  ///< Less the entries.
};

/// Rejects each hit once it is counted, so that the ray goes on through them all.
void count_crossing(const RTCFilterFunctionNArguments* call) {
  auto& count = *static_cast<CrossingCount*>(call->context);
  const RTCHit hit = rtcGetHitFromHitN(call->hit, call->N, 0);
  count.exits += count.direction.dot(Vec3(hit.Ng_x, hit.Ng_y, hit.Ng_z)) > 0 ? 1 : -1;
  call->valid[0] = 0;
}

struct NearestSearch {
  const Vec3* vertices;
  const std::array<int, 3>* triangles;
  Vec3 point, nearest;
};

bool try_triangle(RTCPointQueryFunctionArguments* call) {
  auto& search = *static_cast<NearestSearch*>(call->userPtr);
  const auto& [a, b, c] = search.triangles[call->primID];
  const Vec3 found = nearest_on_triangle(
      search.point, {search.vertices[a], search.vertices[b], search.vertices[c]});
  const float length = (found - search.point).norm();
  if (!(length < call->query->radius)) return false;
  call->query->radius = length;
  search.nearest = found;
  return true;
}

}  // namespace

Vec3 nearest_on_triangle(const Vec3& point, const std::array<Vec3, 3>& corners) {
  const Vec3 normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
  float least = unlimited;
  Vec3 nearest = corners[0];
  for (int k = 0; k < 3; ++k) {
    const Vec3 edge = corners[(k + 1) % 3] - corners[k];
    const Vec3 offset = point - corners[k];
    if (edge.cross(offset).dot(normal) > 0) continue;
    const float along = std::clamp(offset.dot(edge) / (edge.squaredNorm() + 1e-20F), 0.F, 1.F);
    if (const float squared = (offset - along * edge).squaredNorm(); squared < least) {
      least = squared;
      nearest = corners[k] + along * edge;
    }
  }
  if (least < unlimited) return nearest;
  return point - normal * (normal.dot(point - corners[0]) / normal.squaredNorm());
}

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
  // When robust, no ray slips between two triangles.
  rtcSetSceneFlags(scene.get(),
                   RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS);
  rtcAttachGeometry(scene.get(), triangles);
  rtcReleaseGeometry(triangles);
  rtcCommitScene(scene.get());
  return scene;
}

MeshRays::MeshRays(const TriangleMesh& mesh)
    : device_(start_embree()), scene_(scene_of(device_.get(), mesh)) {}

MeshRays::Hit MeshRays::cast(const Vec3& origin, const Vec3& direction, float from,
                             float limit) const {
  RTCRayHit query = ray_query(origin, direction, from, limit);
  rtcIntersect1(scene_.get(), &query);
  return {query.ray.tfar, {query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z}};
}

int MeshRays::winding_number(const Vec3& point) const {
  CrossingCount count{{}, {0.5377F, 0.3188F, 0.7805F}};  // Along no edge that anyone would draw.
  rtcInitRayQueryContext(&count);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
  arguments.context = &count;
  arguments.filter = count_crossing;
  RTCRayHit query = ray_query(point, count.direction, 0, unlimited);
  rtcIntersect1(scene_.get(), &query, &arguments);
  return count.exits;
}

Vec3 MeshRays::nearest(const Vec3& point) const {
  const auto buffer = [this](RTCBufferType type) {
    return rtcGetGeometryBufferData(rtcGetGeometry(scene_.get(), 0), type, 0);
  };
  NearestSearch search{static_cast<const Vec3*>(buffer(RTC_BUFFER_TYPE_VERTEX)),
                       static_cast<const std::array<int, 3>*>(buffer(RTC_BUFFER_TYPE_INDEX)), point,
                       point};
  RTCPointQuery query{point.x(), point.y(), point.z(), 0, unlimited};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(scene_.get(), &query, &context, try_triangle, &search);
  return search.nearest;
}

}  // namespace deft
