#include "bodies.hpp"

namespace deft::depth {

std::vector<Body> bodies_of(const Scene& scene) {
  std::vector<Body> bodies;
  for (int index = 0; index < std::ssize(scene.robot.links); ++index) {
    for (const Shape& shape : scene.robot.links[index].shapes)
      bodies.push_back({Part::of_link(index), shape});
  }
  for (int index = 0; const Object& object : scene.objects) {
    const Part part = Part::of_object(index++);
    for (const Shape& shape : object.shapes) bodies.push_back({part, shape});
    if (!object.solid) continue;
    const Eigen::AlignedBox3f bounds = object.solid->surface.bounds();
    bodies.push_back(
        {part, Shape::box(bounds.sizes(), {bounds.center()}), MeshRays(object.solid->surface)});
  }
  return bodies;
}

SeenBody::SeenBody(const Body& body, const Pose& pose)
    : inward_(pose.orientation.conjugate()),
      eye_(inward_ * -pose.position),
      half_(body.shape.half_extents),
      radius_(body.shape.radius),
      body_(&body),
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
  if (!body_->mesh) return approach(ray, 0, from, limit);
  return body_->mesh->cast(eye_ + body_->shape.pose.position, inward_ * ray, from, limit).along;
}

}  // namespace deft::depth
