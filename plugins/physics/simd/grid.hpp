// Distances to a mesh, from its grid and its outline. All in the mesh's own frame.
#pragma once

#include "data.hpp"
#include "geometry.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

/// As DistanceGrid::at.
[[gnu::noinline]] inline Distance point_to_grid(const Plan::Mesh& mesh, const Vector& point) {
  using Index = xsimd::batch<std::int32_t>;
  const auto [nx, ny, nz] = mesh.size;
  const Vector wanted = (point - Vector::all(mesh.origin)) * Real(1 / mesh.spacing);
  // Written so that a lane which is not finite still reads within the grid.
  const auto within = [](Real value, int count) {
    return keep(value > 0.F, min(value, Real(static_cast<float>(count) - 1.001F)));
  };
  const Vector inside{within(wanted.x, nx), within(wanted.y, ny), within(wanted.z, nz)};
  const Index x = xsimd::to_int(inside.x);
  const Index y = xsimd::to_int(inside.y);
  const Index z = xsimd::to_int(inside.z);
  const Vector t = inside - Vector{xsimd::to_float(x), xsimd::to_float(y), xsimd::to_float(z)};
  const Index cell = x + nx * (y + ny * z);

  struct Row {
    Real value, slope;
  };
  const auto row = [&](int offset) {
    const Index both = Index::gather(mesh.nodes.data() + offset, cell);
    const Real first = xsimd::to_float((both << 16) >> 16);
    const Real slope = xsimd::to_float(both >> 16) - first;
    return Row{first + slope * t.x, slope};
  };
  const auto mix = [](Real from, Real to, Real share) { return from + (to - from) * share; };
  const Row a = row(0);
  const Row b = row(nx);
  const Row c = row(nx * ny);
  const Row d = row(nx * ny + nx);
  const Real low = mix(a.value, b.value, t.y);
  const Real high = mix(c.value, d.value, t.y);
  const Vector slope{mix(mix(a.slope, b.slope, t.y), mix(c.slope, d.slope, t.y), t.z),
                     mix(b.value - a.value, d.value - c.value, t.z), high - low + 1e-6F};
  const Distance found{mix(low, high, t.z) * Plan::Mesh::unit,
                       slope * (Real(1) / sqrt(dot(slope, slope)))};

  const Vector beyond = (wanted - inside) * Real(mesh.spacing);
  const Mask outside = dot(beyond, beyond) > 0.F;
  if (none(outside)) return found;
  const Vector away = found.direction * found.length + beyond;
  const Real length = sqrt(dot(away, away) + 1e-18F);
  return {select(outside, length, found.length),
          select(outside, away * (Real(1) / length), found.direction)};
}

/// The distance at one point of a segment, and its derivative by t.
struct SdfSample {
  Real t;
  Distance distance;
  Real slope;
};

inline SdfSample either(Mask mask, const SdfSample& a, const SdfSample& b) {
  return {select(mask, a.t, b.t),
          {select(mask, a.distance.length, b.distance.length),
           select(mask, a.distance.direction, b.distance.direction)},
          select(mask, a.slope, b.slope)};
}

class GridSegment {
 public:
  GridSegment(const Plan::Mesh& mesh, const Vector& center, const Vector& reach)
      : mesh_(mesh),
        center_(center),
        reach_(reach),
        half_length_(sqrt(dot(reach, reach))),
        level_(0.03F * half_length_) {}

  [[nodiscard]] Real half_length() const { return half_length_; }

  [[nodiscard]] SdfSample sample_at(Real t) const {
    const Distance distance = point_to_grid(mesh_, center_ + reach_ * t);
    return {t, distance, dot(distance.direction, reach_)};
  }

  /// Whether a point between two samples may be nearer than both, and within `limit`. One that
  /// is level with the nearer counts: it is where a segment leaves a face that it lies on.
  [[nodiscard]] Mask dips_between(const SdfSample& low, const SdfSample& high, float limit) const {
    const Real rise = high.distance.length - low.distance.length;
    const Mask falls_first = (low.slope < -level_) & ((high.slope > -level_) | (rise > 0.F));
    const Mask rises_last = (high.slope > level_) & ((low.slope < level_) | (rise < 0.F));
    return (falls_first | rises_last) &
           (low.distance.length + high.distance.length - half_length() < 2 * limit);
  }

  /// Each guess is where the tangents on either side cross.
  [[nodiscard]] SdfSample lowest_between(SdfSample low, SdfSample high) const {
    // A level guess replaces the level end, so that the search closes in on the face's edge.
    const Real turning = select(low.slope < -level_, keep(high.slope < level_, -level_), level_);
    low.slope = min(low.slope, Real(0));
    high.slope = max(high.slope, Real(0));
    SdfSample knee = low;
    for (int refinement = 0; refinement < 3; ++refinement) {
      const Real width = high.t - low.t;
      const Real crossing = (low.distance.length - high.distance.length + high.slope * width) /
                            max(high.slope - low.slope, Real(1e-9F));
      knee = sample_at(low.t + clamp(crossing, 0.1F * width, 0.9F * width));
      const Mask falling = knee.slope < turning;
      low = either(falling, knee, low);
      high = either(falling, high, knee);
    }
    // At the true lowest point, the normal is square to the segment.
    const Vector normal = knee.distance.direction - reach_ * (knee.slope / dot(reach_, reach_));
    knee.distance.direction = normal * (Real(1) / sqrt(dot(normal, normal) + 1e-12F));
    return knee;
  }

 private:
  const Plan::Mesh& mesh_;
  Vector center_, reach_;
  Real half_length_;
  Real level_;  ///< Slopes smaller than this are taken for level.
};

inline constexpr int footprint_size = 5;

/// The outline's points that a flat face touches first: four that span the area of contact, found
/// by tilting the face slightly towards each of its corners, and the deepest.
[[gnu::noinline]] inline std::array<Vector, footprint_size> footprint(const Plan::Mesh& mesh,
                                                                      const Axes& face) {
  constexpr float tilt = 0.01F;
  const Vector across = (face.column[1] + face.column[2]) * Real(tilt);
  const Vector along = (face.column[1] - face.column[2]) * Real(tilt);
  std::array<Real, footprint_size> least;
  std::array<Real, footprint_size> chosen;
  least.fill(Real(no_gap));
  chosen.fill(Real(0));
  Real index(0);
  for (const Vec3& vertex : mesh.outline) {
    const Vector point = Vector::all(vertex);
    const Real height = dot(face.column[0], point);
    const Real u = dot(across, point);
    const Real v = dot(along, point);
    const std::array heights{height + u, height - u, height + v, height - v, height};
#pragma GCC unroll 5
    for (int k = 0; k < footprint_size; ++k) {
      chosen[k] = select(heights[k] < least[k], index, chosen[k]);
      least[k] = min(least[k], heights[k]);
    }
    index += 3;
  }
  std::array<Vector, footprint_size> points;
  const float* coordinates = mesh.outline.front().data();
  for (int k = 0; k < footprint_size; ++k) {
    const auto at = xsimd::to_int(chosen[k]);
    points[k] = {Real::gather(coordinates, at), Real::gather(coordinates + 1, at),
                 Real::gather(coordinates + 2, at)};
  }
  return points;
}

}  // namespace deft::simd::DEFT_SIMD_ISA
