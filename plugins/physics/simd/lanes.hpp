// Vectors and rotations with one environment per lane.
//
// The solver's headers are compiled once per instruction set, each time in its own namespace.
// No lane's result may depend on another's: work is skipped only where it would add exact zeros,
// and masks travel with every test that skips.
#pragma once

#include <array>
#include <deft/math.hpp>
#include <xsimd/xsimd.hpp>

namespace deft::simd::DEFT_SIMD_ISA {

using Real = xsimd::batch<float>;
using Mask = xsimd::batch_bool<float>;
inline constexpr int lanes = Real::size;

using xsimd::abs, xsimd::any, xsimd::max, xsimd::min, xsimd::none, xsimd::select, xsimd::sqrt;

inline Real clamp(Real value, Real low, Real high) { return min(max(value, low), high); }
inline Real keep(Mask mask, Real value) { return select(mask, value, Real(0)); }

inline float lane_of(const Real& value, int lane) {
  float scalar = 0;
  std::memcpy(&scalar, reinterpret_cast<const char*>(&value) + lane * sizeof(float), sizeof(float));
  return scalar;
}
inline void set_lane(Real& value, int lane, float scalar) {
  std::memcpy(reinterpret_cast<char*>(&value) + lane * sizeof(float), &scalar, sizeof(float));
}

struct Vector {
  Real x, y, z;

  static Vector zero() { return {Real(0), Real(0), Real(0)}; }
  static Vector all(const Vec3& v) { return {Real(v.x()), Real(v.y()), Real(v.z())}; }
  [[nodiscard]] Vec3 lane(int i) const { return {lane_of(x, i), lane_of(y, i), lane_of(z, i)}; }
  void set(int i, const Vec3& v) {
    set_lane(x, i, v.x());
    set_lane(y, i, v.y());
    set_lane(z, i, v.z());
  }

  Vector operator+(const Vector& v) const { return {x + v.x, y + v.y, z + v.z}; }
  Vector operator-(const Vector& v) const { return {x - v.x, y - v.y, z - v.z}; }
  Vector operator-() const { return {-x, -y, -z}; }
  Vector operator*(Real scale) const { return {x * scale, y * scale, z * scale}; }
  Vector operator*(const Vector& v) const { return {x * v.x, y * v.y, z * v.z}; }
  Vector operator/(const Vector& v) const { return {x / v.x, y / v.y, z / v.z}; }
  Vector& operator+=(const Vector& v) { return *this = *this + v; }
};

inline Real dot(const Vector& a, const Vector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vector cross(const Vector& a, const Vector& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline Vector abs(const Vector& v) { return {abs(v.x), abs(v.y), abs(v.z)}; }
inline Vector clamp(const Vector& v, const Vector& low, const Vector& high) {
  return {clamp(v.x, low.x, high.x), clamp(v.y, low.y, high.y), clamp(v.z, low.z, high.z)};
}
inline Vector select(Mask mask, const Vector& a, const Vector& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
}
inline Real largest(const Vector& v) { return max(max(v.x, v.y), v.z); }

/// A rotation matrix, by columns.
struct Axes {
  std::array<Vector, 3> column;

  Vector operator*(const Vector& v) const {
    return column[0] * v.x + column[1] * v.y + column[2] * v.z;
  }
  Vector operator*(const Vec3& v) const { return *this * Vector::all(v); }
  Axes operator*(const Mat3& m) const {
    return {{*this * Vec3(m.col(0)), *this * Vec3(m.col(1)), *this * Vec3(m.col(2))}};
  }
  Axes operator*(const Axes& other) const {
    return {{*this * other.column[0], *this * other.column[1], *this * other.column[2]}};
  }
  [[nodiscard]] Vector to_local(const Vector& v) const {
    return {dot(column[0], v), dot(column[1], v), dot(column[2], v)};
  }
  [[nodiscard]] Axes to_local(const Axes& other) const {
    return {{to_local(other.column[0]), to_local(other.column[1]), to_local(other.column[2])}};
  }
};

struct Rotation {
  Real w;
  Vector v;

  static Rotation all(const Quat& q) { return {Real(q.w()), Vector::all(q.vec())}; }
  [[nodiscard]] Quat lane(int i) const {
    return {lane_of(w, i), lane_of(v.x, i), lane_of(v.y, i), lane_of(v.z, i)};
  }

  Rotation operator+(const Rotation& q) const { return {w + q.w, v + q.v}; }
  Rotation operator*(Real scale) const { return {w * scale, v * scale}; }
  Rotation operator*(const Rotation& q) const {
    return {w * q.w - dot(v, q.v), q.v * w + v * q.w + cross(v, q.v)};
  }
  [[nodiscard]] Rotation normalized() const { return *this * (Real(1) / sqrt(w * w + dot(v, v))); }
  [[nodiscard]] Axes axes() const {
    const Vector d = v + v;
    const Vector spin = d * w;
    const Vector squares = d * v;
    const Real xy = d.x * v.y;
    const Real xz = d.x * v.z;
    const Real yz = d.y * v.z;
    return {{Vector{1.F - squares.y - squares.z, xy + spin.z, xz - spin.y},
             Vector{xy - spin.z, 1.F - squares.x - squares.z, yz + spin.x},
             Vector{xz + spin.y, yz - spin.x, 1.F - squares.x - squares.y}}};
  }
};

struct HalfAngle {
  Real sine, cosine;
};

/// Up to a common sign, which a quaternion ignores. xsimd's own sine picks its method by looking
/// at all lanes, which would let one environment change another's rounding.
inline HalfAngle half_angle(Real angle) {
  const Real x = 0.5F * angle - pi * xsimd::nearbyint(angle * (0.5F / pi));
  const Real xx = x * x;
  Real sine(1);
  Real cosine = 1.F - xx * (1.F / 132);
#pragma GCC unroll 5
  for (int order = 10; order > 0; order -= 2) {
    sine = 1.F - sine * xx * (1.F / static_cast<float>(order * (order + 1)));
    cosine = 1.F - cosine * xx * (1.F / static_cast<float>(order * (order - 1)));
  }
  return {sine * x, cosine};
}

/// A spatial velocity or force, about the solver's origin, in world axes.
struct Spatial {
  Vector angular, linear;

  static Spatial zero() { return {Vector::zero(), Vector::zero()}; }
  Spatial operator+(const Spatial& s) const { return {angular + s.angular, linear + s.linear}; }
  Spatial operator-(const Spatial& s) const { return {angular - s.angular, linear - s.linear}; }
  Spatial operator*(Real scale) const { return {angular * scale, linear * scale}; }
  Spatial& operator+=(const Spatial& s) { return *this = *this + s; }
  /// The velocity of the body's point at `point`.
  [[nodiscard]] Vector at(const Vector& point) const { return linear + cross(angular, point); }
};

inline Real dot(const Spatial& a, const Spatial& b) {
  return dot(a.angular, b.angular) + dot(a.linear, b.linear);
}

}  // namespace deft::simd::DEFT_SIMD_ISA
