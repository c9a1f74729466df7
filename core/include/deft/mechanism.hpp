// A Scene digested for physics backends, so that each of them simulates the same thing.
#pragma once

#include <algorithm>
#include <array>
#include <deft/state.hpp>
#include <vector>

namespace deft {

struct Mechanism {
  /// Body i is what joint i moves: its link, and the links fixed to that.
  struct Body {
    int parent = -1;  ///< -1 for the world.
    Pose origin{};    ///< In the parent body's frame, with the joint at zero.
    Inertia inertia{};
    int dof = 0;  ///< The joint's position is ratio * this coordinate + offset.
    float ratio = 1;
    float offset = 0;
  };
  /// An independent coordinate: a joint together with its followers.
  struct Dof {
    int joint = 0;
    int actuator = -1;
    float lower = -unlimited;
    float upper = unlimited;
    float max_speed = unlimited;
    float armature = 0;
    float damping = 0;
    float friction = 0;
  };
  /// Where a link sits on its body.
  struct Mount {
    int body = -1;
    Pose pose{};
  };

  std::vector<Body> bodies;
  std::vector<Dof> dofs;
  std::vector<Mount> mounts;  ///< One per link.
  std::vector<std::array<Part, 2>>
      pairs;  ///< Parts that collide. A link comes first, a free object last.

  explicit Mechanism(const Scene& scene);
};

/// `shape`, no larger, with edges of at least min_edge_radius where it is thick enough.
Shape with_round_edges(const Shape& shape);

const std::vector<Shape>& shapes_of(const Scene& scene, Part part);
/// A pair of surfaces has the mean of this for its two parts.
float friction_of(const Scene& scene, const Dynamics& dynamics, Part part);
/// An object's inertia with one copy's mass and centre of mass.
Inertia inertia_of(const Object& object, const Dynamics::Body& body);

/// A servo's effort over the coming step is `effort - impedance * (change in speed) / step`.
/// Adding `impedance` to the joint's inertia therefore integrates the servo implicitly.
template <class Real>
struct DriveLaw {
  Real effort;
  Real impedance;
};

/// The limit scales both gains, so it bounds the whole effort and a saturated servo stays stable.
template <class Real>
DriveLaw<Real> drive_law(Real kp, Real kd, Real limit, Real error, Real speed, Real step) {
  using std::abs, std::max, std::min;
  const Real resistance = kd + step * kp;
  const Real wanted = kp * error - resistance * speed;
  const Real scale = min(Real(1), limit / max(abs(wanted), Real(1e-9F)));
  return {scale * wanted, scale * step * resistance};
}

/// The same for a dof, which may have no actuator.
DriveLaw<double> drive_law(const Mechanism::Dof& dof, std::span<const Actuator> actuators,
                           std::span<const float> targets, double position, double speed,
                           double step);

/// The robot's actuators with one copy's gains.
std::vector<Actuator> scaled_actuators(const Robot& robot, const Dynamics& dynamics);

/// Surfaces further apart than this, m, are never in contact within one step.
inline constexpr float contact_reach = 0.01F;
/// A contact takes part in a step if, left alone, its gap would end the step below a margin, m.
/// Neighbouring fingers are always close, so theirs is smaller.
inline float contact_margin(const std::array<Part, 2>& pair) {
  return pair[1].link >= 0 ? 0.0005F : 0.003F;
}
/// Sharp edges are rounded by this much, m, so that shapes which touch have cores that do not.
inline constexpr float min_edge_radius = 0.0005F;

/// The share of an overlap, or of a joint's excess over its limit, that one step removes.
inline constexpr float overlap_recovery = 0.3F;
inline constexpr float max_separation_speed = 0.5F;   ///< m/s; overlaps never open faster.
inline constexpr float max_limit_recovery_speed = 5;  ///< rad/s or m/s

/// The least speed at which a gap may grow: it may close within the step, but no further.
template <class Real>
Real least_opening_speed(Real gap, Real step, float max_recovery) {
  using std::min;
  return min(min(-gap, Real(-overlap_recovery) * gap) / step, Real(max_recovery));
}

/// The slowest and fastest that a dof may move in this step, given its limits and top speed.
template <class Real>
std::array<Real, 2> allowed_speeds(const Mechanism::Dof& dof, Real position, Real step) {
  using std::max, std::min;
  const float recovery = min(max_limit_recovery_speed, dof.max_speed);
  return {
      max(least_opening_speed<Real>(position - dof.lower, step, recovery), Real(-dof.max_speed)),
      min(-least_opening_speed<Real>(dof.upper - position, step, recovery), Real(dof.max_speed))};
}

}  // namespace deft
