#include "body_shapes.hpp"

#include <deft/solid.hpp>

namespace deft::tracking {
namespace {

constexpr float max_center_offset = 0.02F;  // m; Dex-X's.

std::optional<Vec3> find_symmetry(const Object& object) {
  constexpr float tolerance = 0.004F;  // m
  constexpr std::size_t samples = 400;
  const std::vector<Vec3> points = surface_of(object).vertices;
  const Pose principal = object.inertia.principal().frame;
  for (int index = 0; index < 3; ++index) {
    const Vec3 axis = principal.orientation * Vec3::Unit(index);
    bool same = true;
    for (std::size_t k = 0; k < points.size() && same; k += 1 + points.size() / samples) {
      const Vec3 turned = principal.position +
                          rotation(axis, static_cast<float>(k)) * (points[k] - principal.position);
      same = distance(object, turned).distance < tolerance;
    }
    if (same) return axis;
  }
  return std::nullopt;
}

/// Along each principal axis, a third of the way to the object's nearer end.
Mat3 center_spread(const Object& object) {
  const Pose principal = object.inertia.principal().frame;
  Mat3 spread;
  for (int index = 0; index < 3; ++index) {
    const Vec3 axis = principal.orientation * Vec3::Unit(index);
    const float along = axis.dot(principal.position);
    const float room =
        std::min(reach_along(object, axis) - along, reach_along(object, -axis) + along);
    spread.col(index) = axis * std::min(max_center_offset, room / 3);
  }
  return spread;
}

/// A basis point set (Prokudin et al. 2019): the points fill a ball of 0.2 m evenly.
std::vector<float> shape_code(const Object& object) {
  constexpr int count = 128;
  std::vector<float> code(count);
  for (int index = 0; index < count; ++index) {
    const float radius = 0.2F * std::cbrt((static_cast<float>(index * 49 % count) + 0.5F) / count);
    code[index] = std::abs(distance(object, radius * spread_direction(index, count)).distance);
  }
  return code;
}

}  // namespace

void describe_bodies(Clip& clip) {
  for (TrackedBody& body : clip.bodies)
    body.symmetry_axis = find_symmetry(clip.scene.objects[body.object]);
  const Object& object = clip.object();
  clip.center_spread = center_spread(object);
  const std::vector<DemoFrame>& frames = clip.demo.frames;
  if (!clip.demo.starts_in_hand) {
    clip.support_polygon = SupportPolygon(object, frames.front().object.orientation);
  } else if (clip.track()[clip.track().last()].holding == 0 && clip.motion == Motion::any) {
    clip.support_polygon = SupportPolygon(object, frames.back().object.orientation);
  }
  clip.shape_code = shape_code(object);
}

}  // namespace deft::tracking
