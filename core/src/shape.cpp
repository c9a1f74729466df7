#include <Eigen/Eigenvalues>
#include <algorithm>
#include <deft/shape.hpp>
#include <limits>

namespace deft {
namespace {

/// The inner box's corner whose bit i picks the upper end of axis i.
Vec3 corner(const Shape& shape, unsigned bits) {
  const auto end = [&](int axis) {
    return ((bits >> axis) & 1U) != 0 ? shape.half_extents[axis] : -shape.half_extents[axis];
  };
  return shape.pose * Vec3(end(0), end(1), end(2));
}

/// Bit i is set if the inner box has extent along axis i.
unsigned extended_axes(const Shape& shape) {
  unsigned axes = 0;
  for (int axis = 0; axis < 3; ++axis) axes |= shape.half_extents[axis] > 0 ? 1U << axis : 0U;
  return axes;
}

/// Distance to a convex shape is convex along a line, so bisecting on its slope finds the least.
float least_distance(const Shape& shape, Vec3 from, Vec3 to) {
  for (int halving = 0; halving < 12; ++halving) {
    const Vec3 middle = (from + to) / 2;
    (distance(shape, middle).normal.dot(to - from) > 0 ? to : from) = middle;
  }
  return distance(shape, from).distance;
}

Mat3 point_inertia(float mass, const Vec3& offset) {
  return mass * (offset.squaredNorm() * Mat3::Identity() - offset * offset.transpose());
}

}  // namespace

Shape Shape::sphere(const Vec3& center, float radius) { return {{center}, Vec3::Zero(), radius}; }

Shape Shape::capsule(const Vec3& from, const Vec3& to, float radius) {
  const Vec3 along = to - from;
  if (along.isZero(0)) return sphere(from, radius);
  const Vec3 z = along.normalized();
  return {{(from + to) / 2, axes_from(z.unitOrthogonal(), z)}, {0, 0, along.norm() / 2}, radius};
}

Shape Shape::box(const Vec3& size, const Pose& pose, float radius) {
  const Vec3 inner = size / 2 - Vec3::Constant(radius);
  return {pose, (inner.array().abs() < 1e-6F).select(0, inner), radius};
}

int Shape::dimensions() const { return static_cast<int>((half_extents.array() > 0).count()); }

std::vector<Vec3> Shape::corners() const {
  std::vector<Vec3> points;
  for (unsigned bits = 0; bits < 8; ++bits) {
    if ((bits & ~extended_axes(*this)) == 0) points.push_back(corner(*this, bits));
  }
  return points;
}

std::vector<std::array<Vec3, 2>> Shape::edges() const {
  const unsigned axes = extended_axes(*this);
  if (axes == 0) return {{pose.position, pose.position}};
  std::vector<std::array<Vec3, 2>> found;
  for (const unsigned along : {1U, 2U, 4U}) {
    for (unsigned bits = 0; bits < 8; ++bits) {
      if ((axes & along) != 0 && (bits & (along | ~axes)) == 0) {
        found.push_back({corner(*this, bits), corner(*this, bits | along)});
      }
    }
  }
  return found;
}

SurfaceDistance distance(const Shape& shape, const Vec3& point) {
  const Vec3 local = shape.pose.to_local(point);
  const Vec3 outside = local - local.cwiseMax(-shape.half_extents).cwiseMin(shape.half_extents);
  if (const float length = outside.norm(); length > 1e-9F) {
    return {length - shape.radius, shape.pose.orientation * (outside / length)};
  }
  int axis = 0;
  const float depth = (local.cwiseAbs() - shape.half_extents).maxCoeff(&axis);
  return {depth - shape.radius,
          shape.pose.orientation * Vec3(Vec3::Unit(axis) * std::copysign(1.F, local[axis]))};
}

float gap(const Shape& first, const Shape& second) {
  float least = std::numeric_limits<float>::max();
  const auto probe = [&least](const Shape& edges_of, const Shape& against) {
    for (const auto& [from, to] : edges_of.edges()) {
      least = std::min(least, least_distance(against, from, to) - edges_of.radius);
    }
  };
  if (first.dimensions() < 2 || second.dimensions() >= 2) probe(first, second);
  if (first.dimensions() >= 2) probe(second, first);
  return least;
}

Inertia Inertia::solid_box(float mass, const Vec3& size, const Vec3& center) {
  const Vec3 squares = size.cwiseAbs2();
  return {mass, center, (mass / 12 * (Vec3::Constant(squares.sum()) - squares)).asDiagonal()};
}

Inertia Inertia::moved(const Pose& frame) const {
  const Mat3 turn = frame.orientation.toRotationMatrix();
  return {mass, frame * center, turn * tensor * turn.transpose()};
}

Inertia Inertia::operator+(const Inertia& other) const {
  const float total = mass + other.mass;
  if (total <= 0) return {};
  const Vec3 joint = (mass * center + other.mass * other.center) / total;
  return {total, joint,
          tensor + point_inertia(mass, center - joint) + other.tensor +
              point_inertia(other.mass, other.center - joint)};
}

Inertia::Principal Inertia::principal() const {
  const Eigen::SelfAdjointEigenSolver<Mat3> solver(tensor);
  Mat3 axes = solver.eigenvectors();
  axes.col(2) = axes.col(0).cross(axes.col(1));
  return {{center, Quat(axes).normalized()}, solver.eigenvalues()};
}

}  // namespace deft
