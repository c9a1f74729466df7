#include "bodies.hpp"

#include <deft/solid.hpp>
#include <stdexcept>

namespace deft::depth {
namespace {

Body mesh_body(Part part, const TriangleMesh& mesh) {
  const std::shared_ptr<RTCDeviceTy> device(rtcNewDevice(nullptr), rtcReleaseDevice);
  if (!device) throw std::runtime_error("Embree did not start");
  const Eigen::AlignedBox3f bounds = mesh.bounds();
  RTCGeometry triangles = rtcNewGeometry(device.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
  std::ranges::transform(
      mesh.vertices,
      static_cast<Vec3*>(rtcSetNewGeometryBuffer(triangles, RTC_BUFFER_TYPE_VERTEX, 0,
                                                 RTC_FORMAT_FLOAT3, sizeof(Vec3), mesh.vertices.size())),
      [&](const Vec3& vertex) -> Vec3 { return vertex - bounds.center(); });
  using Triangle = std::array<int, 3>;
  std::ranges::copy(mesh.triangles, static_cast<Triangle*>(rtcSetNewGeometryBuffer(
                                        triangles, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                        sizeof(Triangle), mesh.triangles.size())));
  rtcCommitGeometry(triangles);
  // The device must outlive its scene.
  const std::shared_ptr<RTCSceneTy> scene(rtcNewScene(device.get()), [device](RTCScene own) { rtcReleaseScene(own); });
  rtcSetSceneFlags(scene.get(), RTC_SCENE_FLAG_ROBUST);  // No ray slips between two triangles.
  rtcAttachGeometry(scene.get(), triangles);
  rtcReleaseGeometry(triangles);
  rtcCommitScene(scene.get());
  return {part, Shape::box(bounds.sizes(), {bounds.center()}), scene};
}

}  // namespace

std::vector<Body> bodies_of(const Scene& scene) {
  std::vector<Body> bodies;
  for (int index = 0; index < std::ssize(scene.robot.links); ++index) {
    for (const Shape& shape : scene.robot.links[index].shapes)
      bodies.push_back({Part::of_link(index), shape});
  }
  for (int index = 0; const Object& object : scene.objects) {
    const Part part = Part::of_object(index++);
    for (const Shape& shape : object.shapes) bodies.push_back({part, shape});
    if (object.solid) bodies.push_back(mesh_body(part, object.solid->surface));
  }
  return bodies;
}

SeenBody::SeenBody(const Body& body, const Pose& pose)
    : inward_(pose.orientation.conjugate()),
      eye_(inward_ * -pose.position),
      half_(body.shape.half_extents),
      radius_(body.shape.radius),
      mesh_(body.mesh.get()),
 center_(pose.position) {
  Eigen::Index longest = 0;
  half_.maxCoeff(&longest);
  axis_ = inward_.row(longest);
  Vec3 across = half_;
  across[longest] = 0;
  
  
  moment_ = axis_.cross(center_);
  ball_ = center_.squaredNorm() - square(half_.norm() + radius_);
  tube_ = square(across.norm() + radius_);
}

Eigen::AlignedBox3f SeenBody::bounds() const {
  
  const Vec3 reach = (inward_.transpose().cwiseAbs() * half_).array() + radius_;
  return {center_ - reach, center_ + reach};
}

/// Newton's method. The distance to a convex shape is convex along a ray, so no step overshoots,
/// and a distance that has stopped falling never reaches zero.
float SeenBody::approach(const Vec3& ray, float spread, float from, float limit) const {
  constexpr float touching = 1e-5F;  // m
  constexpr int most_steps = 32;
  const Vec3 along = inward_ * ray;
  float depth = from;
  for (int step = 0; step < most_steps && depth < limit; ++step) {
    const Vec3 point = eye_ + depth * along;
    const Vec3 outward = point - point.cwiseMax(-half_).cwiseMin(half_);
    const float length = outward.norm();
    const float gap = length - radius_ - spread * depth;
    if (gap < touching) return depth;
    const float closing = spread * length - outward.dot(along);
    if (closing <= 0) break;
    depth += gap * length / closing;
  }
  return limit;
}

float SeenBody::trace(const Vec3& ray, float from, float limit) const {
  if (mesh_ == nullptr) return approach(ray, 0, from, limit);
  const Vec3 along = inward_ * ray;
  RTCRayHit query{
      {eye_.x(), eye_.y(), eye_.z(), from, along.x(), along.y(), along.z(), 0, limit, ~0U, 0, 0}, {}};
  query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  rtcIntersect1(mesh_, &query);
  return query.ray.tfar;
}

}  // namespace deft::depth
