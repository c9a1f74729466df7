#pragma once

#include <deft/state.hpp>
#include <mesh_rays.hpp>
#include <optional>
#include <vector>

namespace deft::depth {

/// A shape of a link or object, or a mesh and the box around it.
struct Body {
  Part part;
  Shape shape;
  std::optional<MeshRays> mesh{};
};

std::vector<Body> bodies_of(const Scene& scene);

/// A body as a camera sees it. Rays are in the camera's frame, and have z = 1.
class SeenBody {
 public:
  /// `pose` is that of the body's shape in the camera's frame.
  SeenBody(const Body& body, const Pose& pose);

  /// In the camera's frame.
  [[nodiscard]] Eigen::AlignedBox3f bounds() const;
  /// The least depth, from `from` on, at which the ray is within `spread` times that depth of the
  /// shape; `limit` if it is none before that.
  [[nodiscard]] float approach(const Vec3& ray, float spread, float from, float limit) const;
  /// Likewise for meeting the body itself.
  [[nodiscard]] float hit(const Vec3& ray, float from, float limit) const {
    // Most rays miss the ball or the tube around the body, and that takes no square root to see.
    const float length = ray.squaredNorm();
    const bool misses = square(ray.dot(center_)) < ball_ * length ||
                        square(ray.dot(moment_)) > tube_ * (length - square(ray.dot(axis_)));
    return misses ? limit : trace(ray, from, limit);
  }

 private:
  [[nodiscard]] float trace(const Vec3& ray, float from, float limit) const;

  Mat3 inward_;  // From the camera's axes to the shape's.
  Vec3 eye_;
  Vec3 half_;
  float radius_;
  const Body* body_;

  // In the camera's frame.
  Vec3 center_, axis_, moment_;  // The line of the shape's longest side.
  float ball_;                   // The squared length of a tangent from the eye to the ball.
  float tube_;                   // The squared radius of the tube about that line.
};

}  // namespace deft::depth
