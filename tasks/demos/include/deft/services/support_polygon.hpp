#pragma once

#include <deft/scene.hpp>
#include <vector>

namespace deft {

/// The polygon on which an object stands, in its own frame.
class SupportPolygon {
 public:
  SupportPolygon() = default;
  /// For the object on a level table, turned by `orientation`.
  SupportPolygon(const Object& object, const Quat& orientation);

  /// How far inside the polygon a centre of mass is, m. Below zero, the object topples.
  [[nodiscard]] float margin(const Vec3& center) const;

 private:
  std::vector<Eigen::Hyperplane<float, 3>> sides_;
};

}  // namespace deft
