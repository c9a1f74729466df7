// Contacts, joint limits and joint friction, by warm-started projected Gauss-Seidel.
#pragma once

#include "rows.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

/// One row serves a joint's friction, both its limits and its top speed.
inline void relax_joint(const Plan& plan, int index, Block& block, Workspace& work) {
  const JointRow& row = work.joint_rows[index];
  Real& impulse = block.dofs[index].impulse;
  const Real unheld = row.free_speed + speed_change(plan, work, index) - impulse * row.response;
  const Real most_drag(plan.mechanism.dofs[index].friction * plan.scene.time_step());
  const Real drag = clamp(-unheld * row.mass, -most_drag, most_drag);
  const Real dragged = unheld + drag * row.response;
  const Real wanted = drag + (clamp(dragged, row.slowest, row.fastest) - dragged) * row.mass;
  if (none(wanted != impulse)) return;
  apply_joint_impulse(plan, work, index, wanted - impulse);
  impulse = wanted;
}

inline void relax_contact(const Plan::Pair& pair, ContactRows& rows, Workspace& work) {
  const Vector* columns = &work.jacobians[rows.jacobian];
  const Real* change = work.change.data();
  const int* dofs = pair.dofs.data();
  // Two running sums halve the chain of dependent additions, which bounds this loop.
  int left = static_cast<int>(pair.dofs.size());
  Vector speed = rows.bias;
  Vector other = Vector::zero();
  for (int k = 0; left >= 2; k += 2, left -= 2) {
    speed += columns[k] * change[dofs[k]];
    other += columns[k + 1] * change[dofs[k + 1]];
  }
  if (left > 0) other += columns[pair.dofs.size() - 1] * change[pair.dofs.back()];
  speed += other;

  const Vector old = rows.impulse;
  const Real push = max(old.x - speed.x * rows.normal_mass, Real(0));
  if (none((push > 0.F) | (dot(old, old) > 0.F))) return;
  const Real added = push - old.x;
  const Real drag_y = old.y - (speed.y + rows.coupling_y * added) * rows.tangent_mass;
  const Real drag_z = old.z - (speed.z + rows.coupling_z * added) * rows.tangent_mass;
  const Real cone =
      min(Real(1), rows.friction * push * xsimd::rsqrt(drag_y * drag_y + drag_z * drag_z + 1e-30F));
  rows.impulse = {push, drag_y * cone, drag_z * cone};
  apply_contact_impulse(pair, rows, rows.impulse - old, work);
}

/// Nonsmooth conjugate gradients (Silcowitz-Hansen et al. 2010): between rounds of sweeps, all
/// impulses move on in their last direction. Sweeps alone need hundreds of passes to stop a long
/// tool from creeping in a pinch. `last_progress` is the previous round's squared change.
inline void accelerate(const Plan& plan, Block& block, Workspace& work, Real& last_progress) {
  const std::span contacts(work.contacts.data(), work.contact_count);
  Real progress(0);
  for (const ContactRows& rows : contacts) {
    const Vector moved = rows.impulse - rows.stride.before;
    progress += dot(moved, moved);
  }
  const Real momentum = keep(progress < last_progress, progress / last_progress);
  last_progress = progress;
  for (ContactRows& rows : contacts) rows.stride.extend(rows.impulse, momentum);
  for (int dof = 0; dof < plan.dof_count(); ++dof)
    work.joint_rows[dof].stride.extend(block.dofs[dof].impulse, momentum);
  for (int dof = 0; dof < plan.dof_count() + object_dofs; ++dof)
    work.change_strides[dof].extend(work.change[dof], momentum);
}

inline void solve(const Plan& plan, Block& block, Workspace& work) {
  const std::span contacts(work.contacts.data(), work.contact_count);
  for (int dof = 0; dof < plan.dof_count() + object_dofs; ++dof)
    work.change_strides[dof] = {work.change[dof], Real(0)};
  Real progress(0);

  for (int left = plan.iterations - 1; left >= 0; --left) {
    for (ContactRows& rows : contacts) relax_contact(plan.pairs[rows.pair], rows, work);
    // Joint rows converge faster than contacts, so every other sweep, the last included, will do.
    if (left % 2 == 1) continue;
    for (int dof = 0; dof < plan.dof_count(); ++dof) relax_joint(plan, dof, block, work);
    if (left > 1) accelerate(plan, block, work, progress);
  }
  block.past_contacts.clear();
  for (const ContactRows& rows : contacts) {
    if (any(rows.impulse.x > 0.F))
      block.past_contacts.push_back({rows.pair, rows.feature, rows.axes * rows.impulse});
  }
}

}  // namespace deft::simd::DEFT_SIMD_ISA
