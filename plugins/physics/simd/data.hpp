// What the vector solver keeps between steps, and what it needs within one.
#pragma once

#include <vector>

#include "lanes.hpp"
#include "plan.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

struct DofState {
  Real position{0}, speed{0};
  Real target{0}, kp{0}, kd{0};
  Real impulse{0};  ///< Of its friction and limits in the last step.
};

struct ObjectState {
  Vector center = Vector::zero();  ///< Of mass.
  Rotation orientation = Rotation::all(Quat::Identity());
  Vector velocity = Vector::zero();
  Vector spin = Vector::zero();
  Vector local_center = Vector::zero();
  Real mass{1};
};

struct FixtureState {
  Vector position = Vector::zero();
  Rotation orientation = Rotation::all(Quat::Identity());
};

/// A contact of the last step, kept so that the next can start from its impulse.
struct PastContact {
  int pair = 0;
  Real feature;
  Vector impulse;
};

/// One environment per lane.
struct Block {
  Mask live{false};
  std::vector<DofState> dofs;
  ObjectState object;
  std::vector<FixtureState> fixtures;
  std::vector<Real> object_frictions;
  Real robot_friction_scale{1};
  std::vector<PastContact> past_contacts;  ///< Sorted by pair.
};

struct Frame {
  Rotation orientation;
  Axes axes;
  Vector position;
  Spatial joint_motion;
  Spatial velocity;
};

/// A spatial inertia about the solver's origin.
struct BodyInertia {
  Real mass;
  Vector moment;    ///< Mass times centre.
  Vector diagonal;  ///< xx, yy, zz
  Vector products;  ///< yz, xz, xy

  Spatial operator*(const Spatial& motion) const {
    const Vector& w = motion.angular;
    const Vector turning = diagonal * w + Vector{products.z * w.y + products.y * w.z,
                                                 products.z * w.x + products.x * w.z,
                                                 products.y * w.x + products.x * w.y};
    return {turning + cross(moment, motion.linear), motion.linear * mass + cross(w, moment)};
  }
  BodyInertia& operator+=(const BodyInertia& other) {
    return *this = {mass + other.mass, moment + other.moment, diagonal + other.diagonal,
                    products + other.products};
  }
};

struct BodyLoad {
  Spatial acceleration;  ///< With all joint accelerations zero.
  Spatial force;
  BodyInertia inertia;
};

struct PlacedCollider {
  Vector center;
  Vector reach;  ///< From a capsule's centre to its end.
  Axes axes;     ///< Of a slab or box.
};

/// Where two surfaces come closest. Lanes in which they do not have a gap of `no_gap`.
struct Touch {
  Vector point;
  Vector normal;  ///< From the pair's second part into its first.
  Real gap;
  Real feature;  ///< Tells a pair's contacts apart from one step to the next.
};
inline constexpr float no_gap = 1e3F;

/// How a value that the solver iterates on has been moving.
template <class Value>
struct Stride {
  Value before;     ///< The value at the start of this round of sweeps.
  Value direction;  ///< Its whole change in the last round.

  /// Ends a round: carries `value` further along its earlier direction.
  void extend(Value& value, Real momentum) {
    value += direction * momentum;
    direction = value - before;
    before = value;
  }
};

/// Values in a contact's axes: x along the normal, y and z along the tangents.
struct ContactRows {
  Vector impulse;
  Vector bias;
  Stride<Vector> stride;
  Real normal_mass, tangent_mass;
  Real coupling_y, coupling_z;  ///< The tangential speeds that a unit normal impulse causes.
  Real friction;
  int pair = 0;
  int jacobian = 0;  ///< Where its columns start in Workspace::jacobians.
  Axes axes;
  Vector point;
  Real feature;
};

struct JointRow {
  Real free_speed, slowest, fastest;
  Real response, mass;
  Stride<Real> stride;
};

/// With the mass matrix M = L'L, the solver works on u = L (v - v_free). There every response is
/// its own Jacobian, and a row is as short as its body's chain.
struct Workspace {
  std::vector<Frame> frames;
  std::vector<BodyLoad> loads;
  std::vector<Real> efforts;
  std::vector<Real> factor;      ///< M, then L with its diagonal inverted.
  std::vector<Real> inverse;     ///< The inverse of L.
  std::vector<Spatial> motions;  ///< Each frame's velocity per unit of u.
  std::vector<Real> change;      ///< u
  std::vector<Stride<Real>> change_strides;
  std::vector<JointRow> joint_rows;
  std::vector<PlacedCollider> colliders;
  std::vector<ContactRows> contacts;
  std::vector<Vector> jacobians;
  int contact_count = 0;
  int jacobian_count = 0;

  void fit(const Plan& plan) {
    const auto grow = [](auto& items, std::size_t size) {
      if (items.size() < size) items.resize(size);
    };
    grow(frames, plan.frame_count());
    grow(loads, plan.world_frame() + 1);
    grow(efforts, plan.dof_count());
    grow(factor, plan.chain_dofs.size());
    grow(inverse, plan.chain_dofs.size());
    grow(motions, plan.motion_count);
    grow(change, plan.dof_count() + object_dofs);
    grow(change_strides, plan.dof_count() + object_dofs);
    grow(joint_rows, plan.dof_count());
    grow(colliders, plan.colliders.size());
    grow(contacts, plan.most_contacts);
    grow(jacobians, plan.most_columns);
  }
};

}  // namespace deft::simd::DEFT_SIMD_ISA
