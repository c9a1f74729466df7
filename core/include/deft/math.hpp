// Vectors, rotations and poses. SI units, z up; files and observations hold quaternions as wxyz.
#pragma once

#include <Eigen/Core>
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace deft {

using Vec3 = Eigen::Vector3f;
using Mat3 = Eigen::Matrix3f;
using Quat = Eigen::Quaternionf;

/// One row per environment.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Ref<Matrix>;
using ConstMatrixView = Eigen::Ref<const Matrix>;

inline constexpr float pi = std::numbers::pi_v<float>;

constexpr float radians(float degrees) { return degrees * pi / 180; }
constexpr float degrees(float radians) { return radians * 180 / pi; }
constexpr float square(float value) { return value * value; }
/// 0 up to `from`, 1 from `to` on, and straight between them.
constexpr float ramp(float value, float from, float to) {
  return std::clamp((value - from) / (to - from), 0.F, 1.F);
}

Quat rotation(const Vec3& unit_axis, float angle);
/// The rotation about `vector` by its length.
Quat rotation(const Vec3& vector);
/// Axis times angle, the short way round, so that q and -q give the same vector.
Vec3 rotation_vector(const Quat& turn);
/// The rotation whose x axis is along `x`, and whose z axis is as near to `z` as that allows.
Quat axes_from(const Vec3& x, const Vec3& z);

/// A frame as seen from its parent: it maps the frame's coordinates to the parent's.
struct Pose {
  Vec3 position = Vec3::Zero();
  Quat orientation = Quat::Identity();

  Vec3 operator*(const Vec3& point) const { return position + orientation * point; }
  Pose operator*(const Pose& child) const {
    return {*this * child.position, orientation * child.orientation};
  }
  [[nodiscard]] Pose inverse() const {
    return {orientation.conjugate() * -position, orientation.conjugate()};
  }
  [[nodiscard]] Vec3 to_local(const Vec3& point) const {
    return orientation.conjugate() * (point - position);
  }
};

Pose interpolate(const Pose& from, const Pose& to, float fraction);

/// A range of numbers, ends included.
struct Bounds {
  double low = -std::numeric_limits<float>::max();
  double high = std::numeric_limits<float>::max();
};

inline constexpr Bounds non_negative{.low = 0};
inline constexpr Bounds positive{.low = 1e-12};
inline constexpr Bounds unit_interval{.low = 0, .high = 1};

}  // namespace deft
