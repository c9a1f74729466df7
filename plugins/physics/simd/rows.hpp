// Turns contacts and joints into the rows of the solver, starting from their last impulses.
#pragma once

#include "collision.hpp"
#include "dynamics.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

/// Right-handed axes whose first is `normal`, without branches (Duff et al. 2017).
inline Axes contact_axes(const Vector& normal) {
  const Real sign = select(normal.z < 0.F, Real(-1), Real(1));
  const Real a = Real(-1) / (sign + normal.z);
  const Real b = normal.x * normal.y * a;
  return {{normal, Vector{1.F + sign * normal.x * normal.x * a, sign * b, -sign * normal.x},
           Vector{b, sign + normal.y * normal.y * a, -normal.y}}};
}

inline Real surface_friction(const Plan& plan, const Block& block, Part part) {
  return part.link >= 0 ? block.robot_friction_scale * plan.scene.robot.links[part.link].friction
                        : block.object_frictions[part.object];
}

/// Fills in a contact's Jacobian, and the masses that follow from it.
inline void build_jacobian(const Plan& plan, const Plan::Pair& pair, Mask active, Workspace& work,
                           ContactRows& rows) {
  rows.jacobian = work.jacobian_count;
  work.jacobian_count += static_cast<int>(pair.dofs.size());
  Vector* column = &work.jacobians[rows.jacobian];
  Vector response = Vector::zero();
  Real coupling_y(0);
  Real coupling_z(0);
  const auto append = [&](const Vector& velocity) {
    const Vector entry = *column++ = rows.axes.to_local(velocity);
    response += entry * entry;
    coupling_y += entry.x * entry.y;
    coupling_z += entry.x * entry.z;
  };
  const Plan::Chain first = plan.motions[pair.frames[0]];
  const Plan::Chain second = plan.motions[pair.frames[1]];
  const Spatial* motions = work.motions.data();
  for (int k = 0; k < pair.shared; ++k)
    append((motions[first.start + k] - motions[second.start + k]).at(rows.point));
  for (int k = pair.shared; k < first.size; ++k) append(motions[first.start + k].at(rows.point));
  for (int k = pair.shared; k < second.size; ++k) append(-motions[second.start + k].at(rows.point));

  // One mass for both tangents keeps sliding friction opposed to the motion, whatever their yaw.
  rows.normal_mass = keep(active & (response.x > 1e-6F), Real(1) / response.x);
  const Real tangent_response = max(response.y, response.z);
  rows.tangent_mass = keep(active & (tangent_response > 1e-6F), Real(1) / tangent_response);
  rows.coupling_y = coupling_y;
  rows.coupling_z = coupling_z;
}

inline void apply_contact_impulse(const Plan::Pair& pair, const ContactRows& rows,
                                  const Vector& impulse, Workspace& work) {
  const Vector* column = &work.jacobians[rows.jacobian];
  Real* change = work.change.data();
  for (const int dof : pair.dofs) change[dof] += dot(*column++, impulse);
}

inline void add_contact(const Plan& plan, const Block& block, int pair_index, const Touch& touch,
                        std::span<const PastContact> past, Workspace& work) {
  const Plan::Pair& pair = plan.pairs[pair_index];
  const Mask active = touch.gap < no_gap;
  ContactRows& rows = work.contacts[work.contact_count++];
  rows.pair = pair_index;
  rows.point = touch.point;
  rows.feature = touch.feature;
  rows.axes = contact_axes(touch.normal);
  rows.friction = 0.5F * (surface_friction(plan, block, pair.parts[0]) +
                          surface_friction(plan, block, pair.parts[1]));
  const Spatial relative =
      work.frames[pair.frames[0]].velocity - work.frames[pair.frames[1]].velocity;
  rows.bias = rows.axes.to_local(relative.at(touch.point));
  rows.bias.x -= least_opening_speed<Real>(touch.gap, plan.scene.time_step(), max_separation_speed);
  build_jacobian(plan, pair, active, work, rows);

  Vector remembered = Vector::zero();
  for (const PastContact& contact : past) {
    if (contact.pair != pair_index) break;
    remembered += select(contact.feature == touch.feature, contact.impulse, Vector::zero());
  }
  const Vector impulse = rows.axes.to_local(remembered);
  rows.impulse = select(active & (impulse.x > 0.F), impulse, Vector::zero());
  rows.stride = {rows.impulse, Vector::zero()};
  apply_contact_impulse(pair, rows, rows.impulse, work);
}

inline void prepare_contacts(const Plan& plan, const Block& block, Workspace& work) {
  work.contact_count = work.jacobian_count = 0;
  std::span<const PastContact> past = block.past_contacts;
  for (int index = 0; index < std::ssize(plan.pairs); ++index) {
    const Plan::Pair& pair = plan.pairs[index];
    Manifold manifold(pair, work, plan.scene.time_step());
    for (int feature = 0; const Plan::Test& test : pair.tests) {
      ShapeTest(plan, work, test, feature, manifold).run(block.live);
      feature += ShapeTest::features;
    }
    for (const Touch& touch : manifold.touches()) {
      while (!past.empty() && past.front().pair < index) past = past.subspan(1);
      add_contact(plan, block, index, touch, past, work);
    }
  }
}

inline void prepare_joints(const Plan& plan, const Block& block, Workspace& work) {
  const Real step(plan.scene.time_step());
  for (int index = 0; index < plan.dof_count(); ++index) {
    const Mechanism::Dof& dof = plan.mechanism.dofs[index];
    const DofState& state = block.dofs[index];
    const auto [start, size] = plan.chains[index];
    Real response(0);
    for (int k = start; k < start + size; ++k) response += work.inverse[k] * work.inverse[k];
    const auto [slowest, fastest] = allowed_speeds(dof, state.position, step);
    work.joint_rows[index] = {
        state.speed, slowest, fastest, response, Real(1) / response, {state.impulse, Real(0)}};
    apply_joint_impulse(plan, work, index, state.impulse);
  }
}

}  // namespace deft::simd::DEFT_SIMD_ISA
