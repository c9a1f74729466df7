// Finds where two colliders come within contact_reach of each other.
#pragma once

#include "geometry.hpp"
#include "grid.hpp"
#include "manifold.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

inline void place_colliders(const Plan& plan, Workspace& work) {
  for (std::size_t index = 0; index < plan.colliders.size(); ++index) {
    const Plan::Collider& collider = plan.colliders[index];
    const Frame& frame = work.frames[collider.frame];
    PlacedCollider& placed = work.colliders[index];
    placed.center = frame.position + frame.axes * collider.shape.pose.position;
    if (collider.dimensions >= 2) {
      placed.axes = frame.axes * collider.axes;
    } else {
      placed.reach = frame.axes * Vec3(collider.axes * collider.shape.half_extents);
    }
  }
}

class ShapeTest {
 public:
  static constexpr int features = 64;

  ShapeTest(const Plan& plan, const Workspace& work, const Plan::Test& test, int first_feature,
            Manifold& manifold)
      : probe_(plan.colliders[test.probe]),
        target_(plan.colliders[test.target]),
        probe_at_(work.colliders[test.probe]),
        target_at_(work.colliders[test.target]),
        sign_(test.sign),
        radii_(probe_.shape.radius + target_.shape.radius),
        first_feature_(first_feature),
        manifold_(manifold) {}

  void run(Mask near) {
    const Vector offset = probe_at_.center - target_at_.center;
    near &= dot(offset, offset) < square(probe_.bound + target_.bound + manifold_.reach());
    if (none(near)) return;
    if (target_.mesh) {
      against_mesh(near, offset);
    } else if (target_.dimensions < 2) {
      capsule_against_capsule(near, offset);
    } else if (probe_.dimensions < 2) {
      edge_against_box(near, target_at_.axes.to_local(offset),
                       target_at_.axes.to_local(probe_at_.reach), 0);
    } else {
      box_against_box(near, offset);
    }
  }

 private:
  [[nodiscard]] float core_reach() const { return radii_ + manifold_.reach(); }
  [[nodiscard]] Real feature(int index) const {
    return {static_cast<float>(first_feature_ + index)};
  }

  /// `core` is the point of the probe's inner box, and `distance` runs to it from the target's.
  void offer(Mask near, const Vector& core, const Distance& distance, Real id) {
    const Real gap = distance.length - radii_;
    manifold_.offer(near, {core - distance.direction * (probe_.shape.radius + 0.5F * gap),
                           distance.direction * Real(sign_), gap, id});
  }

  void capsule_against_capsule(Mask near, const Vector& offset) {
    const auto [between, t] = segment_to_segment(offset, probe_at_.reach, target_at_.reach);
    const Real squared = dot(between, between);
    near &= squared < square(core_reach());
    if (none(near)) return;
    const Real length = sqrt(max(squared, Real(1e-18F)));
    const Vector direction =
        select(squared > 1e-16F, between * (Real(1) / length), Vector::all(Vec3::UnitZ()));
    offer(near, probe_at_.center + probe_at_.reach * t, {length, direction}, feature(0));
  }

  /// `point` and `distance` are in the target's frame.
  void offer_local(Mask near, const Vector& point, const Distance& distance, Real id) {
    near &= distance.length < core_reach();
    if (none(near)) return;
    offer(near, target_at_.center + target_at_.axes * point,
          {distance.length, target_at_.axes * distance.direction}, id);
  }

  /// An edge that lies along a face gets a contact at each end of the overlap, so it cannot rock.
  void edge_against_box(Mask near, const Vector& center, const Vector& reach, int index) {
    const Vector half = Vector::all(target_.shape.half_extents);
    near &= largest(abs(center) - abs(reach) - half) < core_reach();
    if (none(near)) return;
    const SegmentCrossing crossing(center, reach, half);
    const Real t = crossing.closest();
    const Vector point = center + reach * t;
    const Distance distance = point_to_box(point, half);
    near &= distance.length < core_reach();
    if (none(near)) return;

    const auto [from, to] = crossing.over_face(distance.direction);
    const Real begin = max(from, Real(-1));
    const Real end = min(to, Real(1));
    const Mask at_end = t + t > begin + end;
    offer_local(near, point, distance, select(at_end, feature(2 * index + 1), feature(2 * index)));
    if (probe_.dimensions == 0) return;
    const Vector other = center + reach * clamp(select(at_end, begin, end), Real(-1), Real(1));
    offer_local(near & (begin < end), other, point_to_box(other, half),
                select(at_end, feature(2 * index), feature(2 * index + 1)));
  }

  /// The largest gap along a box's axes to another box, given in its frame.
  static Real face_separation(const Vec3& half, const Vector& center, const Axes& axes,
                              const Vec3& other_half) {
    const Axes spread{{abs(axes.column[0]), abs(axes.column[1]), abs(axes.column[2])}};
    return largest(abs(center) - spread * other_half - Vector::all(half));
  }

  /// `point` is one of the target's, in the probe's frame.
  void corner_against_probe(Mask near, const Vector& point, Real id) {
    const Vector half = Vector::all(probe_.shape.half_extents);
    if (none(near & (largest(abs(point) - half) < core_reach()))) return;
    const auto [length, outward] = point_to_box(point, half);
    offer(near & (length < core_reach()),
          probe_at_.center + probe_at_.axes * (point - outward * length),
          {length, -(probe_at_.axes * outward)}, id);
  }

  /// Both ends, and in each half the closest point, if the distance dips there.
  void edge_against_mesh(Mask near, const Vector& center, const Vector& reach, int index) {
    near &=
        largest(abs(center) - abs(reach) - Vector::all(target_.shape.half_extents)) < core_reach();
    if (none(near)) return;
    const GridSegment segment(*target_.mesh, center, reach);
    const SdfSample middle = segment.sample_at(Real(0));
    const auto offer_at = [&](Mask where, const SdfSample& sample, int id) {
      offer_local(where, center + reach * sample.t, sample.distance, feature(4 * index + id));
    };
    if (probe_.dimensions == 0) return offer_at(near, middle, 0);
    near &= middle.distance.length - segment.half_length() < core_reach();
    if (none(near)) return;

    const SdfSample first = segment.sample_at(Real(-1));
    const SdfSample last = segment.sample_at(Real(1));
    offer_at(near, first, 0);
    offer_at(near, last, 1);
    const auto offer_dip = [&](const SdfSample& low, const SdfSample& high, int id) {
      if (const Mask dips = near & segment.dips_between(low, high, core_reach()); any(dips))
        offer_at(dips, segment.lowest_between(low, high), id);
    };
    offer_dip(first, middle, 2);
    offer_dip(middle, last, 3);
  }

  /// A box's edges meet the mesh's grid, and its nearest face meets the mesh's outline.
  void against_mesh(Mask near, const Vector& offset) {
    const Vector probe_center = target_at_.axes.to_local(offset);
    if (probe_.dimensions < 2)
      return edge_against_mesh(near, probe_center, target_at_.axes.to_local(probe_at_.reach), 0);
    const Vec3& half = probe_.shape.half_extents;
    const Vector target_center = probe_at_.axes.to_local(-offset);
    const Axes target_axes = probe_at_.axes.to_local(target_at_.axes);
    near &= face_separation(half, target_center, target_axes, target_.shape.half_extents) <
            core_reach();
    if (none(near)) return;

    const Axes probe_axes = target_at_.axes.to_local(probe_at_.axes);
    for (int index = 0; const auto& [edge_center, axis] : probe_.edges) {
      edge_against_mesh(near, probe_center + probe_axes * edge_center,
                        probe_axes.column[axis] * Real(half[axis]), index);
      ++index;
    }
    const Axes face = probe_axes * face_towards(target_center, Vector::all(half));
    for (int index = features - footprint_size;
         const Vector& point : footprint(*target_.mesh, face)) {
      corner_against_probe(near, target_center + target_axes * point, feature(index));
      ++index;
    }
  }

  void box_against_box(Mask near, const Vector& offset) {
    const Vec3& probe_half = probe_.shape.half_extents;
    const Vec3& target_half = target_.shape.half_extents;
    const Vector target_center = probe_at_.axes.to_local(-offset);
    const Axes target_axes = probe_at_.axes.to_local(target_at_.axes);
    near &= face_separation(probe_half, target_center, target_axes, target_half) < core_reach();
    if (none(near)) return;
    const Vector probe_center = target_at_.axes.to_local(offset);
    const Axes probe_axes = target_at_.axes.to_local(probe_at_.axes);
    near &= face_separation(target_half, probe_center, probe_axes, probe_half) < core_reach();
    if (none(near)) return;

    for (int index = features / 2; const Vec3& corner : target_.corners) {
      corner_against_probe(near, target_center + target_axes * corner, feature(index));
      ++index;
    }
    for (int index = 0; const auto& [edge_center, axis] : probe_.edges) {
      const Vector center = probe_center + probe_axes * edge_center;
      const Vector reach = probe_axes.column[axis] * Real(probe_half[axis]);
      const Vector nearest = center + reach * nearest_on_segment(-center, reach);
      edge_against_box(near & (dot(nearest, nearest) < square(target_.bound + core_reach())),
                       center, reach, index);
      ++index;
    }
  }

  const Plan::Collider& probe_;
  const Plan::Collider& target_;
  const PlacedCollider& probe_at_;
  const PlacedCollider& target_at_;
  float sign_;
  float radii_;
  int first_feature_;
  Manifold& manifold_;
};

}  // namespace deft::simd::DEFT_SIMD_ISA
