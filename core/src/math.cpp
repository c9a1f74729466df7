#include <deft/math.hpp>

namespace deft {

Quat rotation(const Vec3& unit_axis, float angle) {
  return Quat(Eigen::AngleAxisf(angle, unit_axis));
}

Quat rotation(const Vec3& vector) {
  const float angle = vector.norm();
  return angle > 1e-9F ? rotation(vector / angle, angle) : Quat::Identity();
}

Vec3 rotation_vector(const Quat& turn) {
  const float sine = turn.vec().norm();
  const float scale = sine > 1e-9F ? 2 * std::atan2(sine, std::abs(turn.w())) / sine : 2.F;
  return turn.vec() * std::copysign(scale, turn.w());
}

Quat axes_from(const Vec3& x, const Vec3& z) {
  Mat3 axes;
  axes.col(0) = x.normalized();
  axes.col(1) = z.cross(x).normalized();
  axes.col(2) = axes.col(0).cross(axes.col(1));
  return Quat(axes).normalized();
}

Pose interpolate(const Pose& from, const Pose& to, float fraction) {
  return {from.position + fraction * (to.position - from.position),
          from.orientation.slerp(fraction, to.orientation).normalized()};
}

}  // namespace deft
