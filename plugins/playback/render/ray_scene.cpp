#include "ray_scene.hpp"

#include <mesh_rays.hpp>
#include <ranges>

namespace deft::render {
namespace {

RTCRay make_ray(const Vec3& origin, const Vec3& direction) {
  return {origin.x(), origin.y(), origin.z(), 0, direction.x(), direction.y(), direction.z(), 0,
          unlimited,  ~0U,        0,          0};
}

}  // namespace

RayScene::RayScene(const Scene& scene) : device_(start_embree()) {
  world_.reset(rtcNewScene(device_.get()), rtcReleaseScene);
  const auto add_shapes = [this](Part part, const std::vector<Shape>& shapes) {
    for (const Shape& shape : shapes) add({part, shape}, tessellate(shape));
  };
  for (const auto [index, link] : std::views::enumerate(scene.robot.links))
    add_shapes(Part::of_link(index), link.shapes);
  for (int index = 0; const Object& object : scene.objects) {
    add_shapes(Part::of_object(index), object.shapes);
    if (object.solid) add({Part::of_object(index), std::nullopt}, object.solid->surface);
    ++index;
  }
}

void RayScene::add(const Surface& surface, const TriangleMesh& mesh) {
  RTCGeometry instance = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_INSTANCE);
  rtcSetGeometryInstancedScene(instance, scene_of(device_.get(), mesh).get());
  rtcAttachGeometryByID(world_.get(), instance, surfaces_.size());
  rtcReleaseGeometry(instance);

  surfaces_.push_back(surface);
}

void RayScene::place(const State& state) {
  for (unsigned index = 0; Surface& surface : surfaces_) {
    surface.pose = (surface.part.link >= 0 ? state.links[surface.part.link]
                                           : state.objects[surface.part.object])
                       .pose;
    Eigen::Matrix<float, 3, 4> matrix;
    matrix << surface.pose.orientation.toRotationMatrix(), surface.pose.position;
    RTCGeometry instance = rtcGetGeometry(world_.get(), index++);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, matrix.data());
    rtcCommitGeometry(instance);
  }
  rtcCommitScene(world_.get());
}

[[gnu::flatten]] std::optional<RayScene::Hit> RayScene::cast(const Vec3& origin,
                                                             const Vec3& direction) const {
  RTCRayHit query{make_ray(origin, direction), {}};
  query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(world_.get(), &query);
  if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  const Surface& surface = surfaces_[query.hit.instID[0]];
  const Vec3 point = origin + query.ray.tfar * direction;
  const Vec3 local = surface.pose.to_local(point);
  const Vec3 normal = surface.pose.orientation *
                      (surface.shape && surface.shape->radius > 0
                           ? distance(*surface.shape, local).normal
                           : Vec3(query.hit.Ng_x, query.hit.Ng_y, query.hit.Ng_z).normalized());
  return Hit{surface.part, point, local, normal};
}

bool RayScene::blocked(const Vec3& origin, const Vec3& direction) const {
  RTCRay ray = make_ray(origin, direction);
  rtcOccluded1(world_.get(), &ray);
  return ray.tfar < 0;
}

}  // namespace deft::render
