#include <deft/services/support_polygon.hpp>
#include <deft/solid.hpp>

namespace deft {

SupportPolygon::SupportPolygon(const Object& object, const Quat& orientation) {
  constexpr int directions = 180;
  constexpr float touching = 2e-4F;  // m
  const Vec3 down = orientation.conjugate() * -Vec3::UnitZ();
  std::vector<Vec3> points;
  for (const Shape& shape : object.shapes) {
    for (const Vec3& corner : shape.corners()) points.emplace_back(corner + shape.radius * down);
  }
  if (object.solid) {
    for (const auto& hull : object.solid->hulls)
      points.insert(points.end(), hull.begin(), hull.end());
  }
  const float floor = reach_along(object, down);
  std::erase_if(points, [&](const Vec3& point) { return point.dot(down) < floor - touching; });
  for (int index = 0; index < directions && !points.empty(); ++index) {
    const Vec3 outward =
        rotation(down, 2 * pi * static_cast<float>(index) / directions) * down.unitOrthogonal();
    sides_.emplace_back(outward, std::ranges::max(points, {}, [&](const Vec3& point) {
                          return point.dot(outward);
                        }));
  }
}

float SupportPolygon::margin(const Vec3& center) const {
  float least = unlimited;
  for (const auto& side : sides_) least = std::min(least, -side.signedDistance(center));
  return least;
}

}  // namespace deft
