// Closest points between points, segments and boxes. A segment is center + t * reach, |t| <= 1.
#pragma once

#include "lanes.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

struct Distance {
  Real length;
  Vector direction;  ///< In which it grows.
};

/// The outward normal of the face of a box at the origin that `point` is furthest outside of.
inline Vector nearest_face(const Vector& point, const Vector& half) {
  const Vector depths = abs(point) - half;
  const Real depth = largest(depths);
  const Mask along_x = depths.x == depth;
  const Mask along_y = (depths.y == depth) & ~along_x;
  const auto side = [](Real coordinate) { return select(coordinate < 0.F, Real(-1), Real(1)); };
  return {keep(along_x, side(point.x)), keep(along_y, side(point.y)),
          keep(~(along_x | along_y), side(point.z))};
}

/// That normal, then the face's two directions.
inline Axes face_towards(const Vector& point, const Vector& half) {
  const Vector normal = nearest_face(point, half);
  return {{normal, Vector{normal.y, normal.z, normal.x}, Vector{normal.z, normal.x, normal.y}}};
}

/// Signed, for a box at the origin.
inline Distance point_to_box(const Vector& point, const Vector& half) {
  const Vector outside = point - clamp(point, -half, half);
  const Real length = sqrt(dot(outside, outside));
  const Distance apart{length, outside * (Real(1) / max(length, Real(1e-9F)))};
  const Mask inside = length < 1e-7F;
  if (none(inside)) return apart;
  return {select(inside, largest(abs(point) - half), length),
          select(inside, nearest_face(point, half), apart.direction)};
}

inline Real nearest_on_segment(const Vector& offset_to_point, const Vector& reach) {
  return clamp(dot(offset_to_point, reach) / max(dot(reach, reach), Real(1e-12F)), Real(-1),
               Real(1));
}

/// From the second segment to the first, between their closest points; `t` is along the first.
struct SegmentGap {
  Vector between;
  Real t;
};

inline SegmentGap segment_to_segment(const Vector& offset, const Vector& first,
                                     const Vector& second) {
  const Real aa = dot(first, first) + 1e-12F;
  const Real bb = dot(second, second) + 1e-12F;
  const Real ab = dot(first, second);
  const Real a_offset = dot(first, offset);
  const Real b_offset = dot(second, offset);
  const auto within = [](Real t) { return clamp(t, Real(-1), Real(1)); };
  const Real guess =
      within((ab * b_offset - bb * a_offset) / max(aa * bb - ab * ab, aa * bb * 1e-4F));
  const Real s = within((b_offset + ab * guess) / bb);
  const Real t = within((ab * s - a_offset) / aa);
  return {offset + first * t - second * s, t};
}

/// A segment seen from a box at the origin: where it enters and leaves the box's three slabs.
class SegmentCrossing {
 public:
  SegmentCrossing(const Vector& center, const Vector& reach, const Vector& half) {
    const auto nonzero = [](Real value) { return select(abs(value) < 1e-6F, Real(1e-6F), value); };
    const Vector slope{nonzero(reach.x), nonzero(reach.y), nonzero(reach.z)};
    const Vector inverse = Vector{Real(1), Real(1), Real(1)} / slope;
    const Vector middle = -center * inverse;
    const Vector width = half * abs(inverse);
    enter_ = middle - width;
    leave_ = middle + width;
    weights_ = slope * slope;
  }

  /// The squared distance has a slope that rises piecewise linearly with t, bending only at the
  /// crossings. Bracketing its zero between two of them gives the closest point exactly.
  [[nodiscard]] Real closest() const {
    Real low(-1);
    Real high(1);
#pragma GCC unroll 6
    for (const Real bend : {enter_.x, enter_.y, enter_.z, leave_.x, leave_.y, leave_.z}) {
      const Mask falling = slope_at(bend) < 0.F;
      low = select(falling, max(low, bend), low);
      high = select(falling, high, min(high, bend));
    }
    low = min(low, Real(1));
    high = max(high, Real(-1));
    const Real descent = -slope_at(low);
    return low + (high - low) *
                     clamp(descent / max(slope_at(high) + descent, Real(1e-20F)), Real(0), Real(1));
  }

  /// The part of the segment that lies over the face most nearly facing `direction`.
  [[nodiscard]] std::array<Real, 2> over_face(const Vector& direction) const {
    const Vector size = abs(direction);
    const Real top = largest(size);
    const auto unless_top = [top](Real component, Real bound, float open) {
      return select(component == top, Real(open), bound);
    };
    return {max(max(unless_top(size.x, enter_.x, -1), unless_top(size.y, enter_.y, -1)),
                unless_top(size.z, enter_.z, -1)),
            min(min(unless_top(size.x, leave_.x, 1), unless_top(size.y, leave_.y, 1)),
                unless_top(size.z, leave_.z, 1))};
  }

 private:
  [[nodiscard]] Real slope_at(Real t) const {
    const Vector at{t, t, t};
    return dot(weights_, at - clamp(at, enter_, leave_));
  }

  Vector enter_, leave_, weights_;
};

}  // namespace deft::simd::DEFT_SIMD_ISA
