#pragma once

#include <LinearMath/btTransform.h>

#include <deft/math.hpp>
#include <type_traits>

namespace deft::bullet {

static_assert(std::is_same_v<btScalar, double>, "float32 Bullet is too coarse for fingers");

using Vector6 = Eigen::Matrix<double, 6, 1>;  ///< Angular, then linear.

inline btVector3 to_bullet(const Vec3& v) { return {v.x(), v.y(), v.z()}; }
inline btQuaternion to_bullet(const Quat& q) {
  return btQuaternion(q.x(), q.y(), q.z(), q.w()).normalized();
}
inline btTransform to_bullet(const Pose& pose) {
  return btTransform(to_bullet(pose.orientation), to_bullet(pose.position));
}

inline Eigen::Vector3d to_double(const btVector3& v) { return {v.x(), v.y(), v.z()}; }
inline Vec3 to_float(const btVector3& v) { return to_double(v).cast<float>(); }
inline Pose to_float(const btTransform& frame) {
  const btQuaternion q = frame.getRotation();
  return {to_float(frame.getOrigin()),
          Eigen::Quaterniond(q.w(), q.x(), q.y(), q.z()).cast<float>()};
}

/// Dotted with a spatial velocity about the origin, it gives a point's speed along `direction`.
inline Vector6 line_of_action(const btVector3& point, const btVector3& direction) {
  Vector6 line;
  line << to_double(point.cross(direction)), to_double(direction);
  return line;
}

}  // namespace deft::bullet
