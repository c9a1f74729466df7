// Motion without contacts: kinematics, the mass matrix and its factor, drives and integration.
#pragma once

#include "data.hpp"

namespace deft::simd::DEFT_SIMD_ISA {

inline constexpr float max_spin = 100;  // rad/s, as in Bullet.

inline void place_frames(const Plan& plan, const Block& block, Workspace& work) {
  Frame& world = work.frames[plan.world_frame()];
  world.orientation = Rotation::all(Quat::Identity());
  world.axes = world.orientation.axes();
  world.position = Vector::all(-plan.origin);
  world.velocity = Spatial::zero();

  for (std::size_t index = 0; index < plan.bodies.size(); ++index) {
    const Plan::Body& body = plan.bodies[index];
    const Mechanism::Body& mount = plan.mechanism.bodies[index];
    const DofState& dof = block.dofs[mount.dof];
    const Frame& parent = work.frames[body.parent];
    Frame& frame = work.frames[index];

    const Real position = dof.position * mount.ratio + mount.offset;
    Rotation local = Rotation::all(mount.origin.orientation);
    if (!body.slides) {
      const auto [sine, cosine] = half_angle(position);
      local = local * cosine + Rotation::all(body.turned_origin) * sine;
    }
    frame.orientation = parent.orientation * local;
    frame.axes = frame.orientation.axes();
    frame.position = parent.position + parent.axes * mount.origin.position;
    const Vector axis = frame.axes * body.axis;
    if (body.slides) {
      frame.position += axis * position;
      frame.joint_motion = {Vector::zero(), axis};
    } else {
      frame.joint_motion = {axis, cross(frame.position, axis)};
    }
    frame.velocity = parent.velocity + frame.joint_motion * (dof.speed * mount.ratio);
  }

  const ObjectState& object = block.object;
  Frame& frame = work.frames[plan.object_frame()];
  frame.orientation = object.orientation;
  frame.axes = object.orientation.axes();
  frame.position = object.center - frame.axes * object.local_center;
  frame.velocity = {object.spin, object.velocity + cross(object.center, object.spin)};
}

inline void place_fixtures(const Plan& plan, const Block& block, Workspace& work) {
  for (int index = plan.world_frame() + 1; const FixtureState& fixture : block.fixtures) {
    work.frames[index] = {fixture.orientation, fixture.orientation.axes(), fixture.position,
                          Spatial::zero(), Spatial::zero()};
    ++index;
  }
}

inline BodyInertia world_inertia(const Frame& frame, const Inertia& local) {
  const Vector center = frame.position + frame.axes * local.center;
  const Vector moment = center * Real(local.mass);
  const Vector squares = moment * center;
  BodyInertia inertia{Real(local.mass),
                      moment,
                      {squares.y + squares.z, squares.x + squares.z, squares.x + squares.y},
                      {-moment.y * center.z, -moment.x * center.z, -moment.x * center.y}};
  const Axes scaled = frame.axes * local.tensor;
#pragma GCC unroll 3
  for (int k = 0; k < 3; ++k) {
    const Vector& left = scaled.column[k];
    const Vector& right = frame.axes.column[k];
    inertia.diagonal += left * right;
    inertia.products += {left.y * right.z, left.x * right.z, left.x * right.y};
  }
  return inertia;
}

/// Newton-Euler for the efforts of gravity and motion, and composite bodies for the mass matrix.
inline void compute_loads(const Plan& plan, Workspace& work) {
  const Vec3 gravity = plan.scene.robot.feels_gravity ? plan.scene.gravity : Vec3::Zero();
  work.loads[plan.world_frame()].acceleration = {Vector::zero(), Vector::all(-gravity)};
  const int count = static_cast<int>(plan.bodies.size());
  for (int index = 0; index < count; ++index) {
    const int parent = plan.bodies[index].parent;
    const Spatial& velocity = work.frames[index].velocity;
    const Spatial& carried = work.frames[parent].velocity;
    BodyLoad& load = work.loads[index];
    load.acceleration =
        work.loads[parent].acceleration +
        Spatial{cross(carried.angular, velocity.angular),
                cross(carried.angular, velocity.linear) + cross(carried.linear, velocity.angular)};
    load.inertia = world_inertia(work.frames[index], plan.mechanism.bodies[index].inertia);
    const Spatial momentum = load.inertia * velocity;
    load.force =
        load.inertia * load.acceleration +
        Spatial{cross(velocity.angular, momentum.angular) + cross(velocity.linear, momentum.linear),
                cross(velocity.angular, momentum.linear)};
  }

  std::fill_n(work.efforts.begin(), plan.dof_count(), Real(0));
  std::fill_n(work.factor.begin(), plan.chain_dofs.size(), Real(0));
  for (int index = count - 1; index >= 0; --index) {
    const Mechanism::Body& body = plan.mechanism.bodies[index];
    const Spatial& motion = work.frames[index].joint_motion;
    const BodyLoad& load = work.loads[index];
    work.efforts[body.dof] -= dot(motion, load.force) * body.ratio;
    const Spatial momentum = load.inertia * motion;
    for (const auto& [ancestor, entry, weight] : plan.mass_terms[index]) {
      work.factor[entry] += dot(work.frames[ancestor].joint_motion, momentum) * weight;
    }
    if (body.parent >= 0) {
      work.loads[body.parent].force += load.force;
      work.loads[body.parent].inertia += load.inertia;
    }
  }
}

inline void add_drives(const Plan& plan, const Block& block, Workspace& work) {
  const float step = plan.scene.time_step();
  for (int index = 0; index < plan.dof_count(); ++index) {
    const Mechanism::Dof& dof = plan.mechanism.dofs[index];
    const DofState& state = block.dofs[index];
    const float limit =
        dof.actuator < 0 ? unlimited : plan.scene.robot.actuators[dof.actuator].effort;
    const auto drive = drive_law<Real>(state.kp, state.kd, limit, state.target - state.position,
                                       state.speed, step);
    const auto [start, size] = plan.chains[index];
    work.efforts[index] += drive.effort - state.speed * dof.damping;
    work.factor[start + size - 1] += drive.impedance + (dof.armature + step * dof.damping);
  }
}

/// Cholesky from the leaves up, which fills in nothing outside the chains; then L's inverse.
inline void factorize(const Plan& plan, Workspace& work) {
  for (int dof = plan.dof_count() - 1; dof >= 0; --dof) {
    const auto [start, size] = plan.chains[dof];
    Real* row = &work.factor[start];
    const Real scale = row[size - 1] = Real(1) / sqrt(row[size - 1]);
    for (int i = 0; i < size - 1; ++i) {
      const Real entry = row[i] *= scale;
      Real* above = &work.factor[plan.chains[plan.chain_dofs[start + i]].start];
      for (int j = 0; j <= i; ++j) above[j] -= entry * row[j];
    }
  }
  for (const auto [start, size] : plan.chains) {
    const Real* row = &work.factor[start];
    Real* inverse = &work.inverse[start];
    const Real scale = inverse[size - 1] = row[size - 1];
    for (int i = 0; i < size - 1; ++i) {
      const Real weight = row[i] * scale;
      const Real* above = &work.inverse[plan.chains[plan.chain_dofs[start + i]].start];
      inverse[i] = -weight * above[i];
      for (int j = 0; j < i; ++j) inverse[j] -= weight * above[j];
    }
  }
}

/// The change in a dof's speed that u stands for.
inline Real speed_change(const Plan& plan, const Workspace& work, int dof) {
  const auto [start, size] = plan.chains[dof];
  Real sum(0);
  for (int k = start; k < start + size; ++k)
    sum += work.inverse[k] * work.change[plan.chain_dofs[k]];
  return sum;
}

inline void apply_joint_impulse(const Plan& plan, Workspace& work, int dof, Real impulse) {
  const auto [start, size] = plan.chains[dof];
  for (int k = start; k < start + size; ++k)
    work.change[plan.chain_dofs[k]] += work.inverse[k] * impulse;
}

/// Gives the robot the speeds that it would end the step with if it touched nothing.
inline void move_robot_freely(const Plan& plan, Block& block, Workspace& work) {
  const int dofs = plan.dof_count();
  std::fill_n(work.change.begin(), dofs, Real(0));
  for (int dof = 0; dof < dofs; ++dof)
    apply_joint_impulse(plan, work, dof, work.efforts[dof] * plan.scene.time_step());
  for (int dof = 0; dof < dofs; ++dof) block.dofs[dof].speed += speed_change(plan, work, dof);
  std::fill_n(work.change.begin(), dofs + object_dofs, Real(0));

  for (std::size_t index = 0; index < plan.bodies.size(); ++index) {
    const Mechanism::Body& body = plan.mechanism.bodies[index];
    const int parent = plan.bodies[index].parent;
    Frame& frame = work.frames[index];
    const Spatial motion = frame.joint_motion * Real(body.ratio);
    frame.velocity = work.frames[parent].velocity + motion * block.dofs[body.dof].speed;

    const Plan::Chain inherited = plan.motions[parent];
    const Plan::Chain own = plan.chains[body.dof];
    const auto [start, size] = plan.motions[index];
    for (int k = 0; k < size; ++k) {
      const Spatial carried =
          k < inherited.size ? work.motions[inherited.start + k] : Spatial::zero();
      work.motions[start + k] =
          k < own.size ? carried + motion * work.inverse[own.start + k] : carried;
    }
  }
}

inline void move_object_freely(const Plan& plan, Block& block, Workspace& work) {
  const float step = plan.scene.time_step();
  ObjectState& object = block.object;
  Frame& frame = work.frames[plan.object_frame()];
  const Axes principal = frame.axes * plan.object_inertia.frame.orientation.toRotationMatrix();
  const Vector moments =
      Vector::all(plan.object_inertia.moments / plan.scene.objects[plan.object].inertia.mass) *
      object.mass;

  // Euler's equation turns the momentum; keeping its length keeps a tumbling body from speeding up.
  const Vector spin = principal.to_local(object.spin);
  const Vector momentum = spin * moments;
  const Vector turn = cross(momentum, spin) * Real(step);
  const Real length = max(dot(momentum, momentum), Real(1e-30F));
  const Vector turned = (momentum + turn) * sqrt(length / (length + dot(turn, turn)));
  object.spin += principal * ((turned - momentum) / moments);
  object.velocity += Vector::all(plan.scene.gravity * step);
  frame.velocity = {object.spin, object.velocity + cross(object.center, object.spin)};

  Spatial* motions = &work.motions[plan.motions[plan.object_frame()].start];
  const std::array roots{sqrt(moments.x), sqrt(moments.y), sqrt(moments.z)};
  const Real slide = Real(1) / sqrt(object.mass);
  for (int k = 0; k < 3; ++k) {
    const Vector axis = principal.column[k] * (Real(1) / roots[k]);
    motions[k] = {axis, cross(object.center, axis)};
    motions[3 + k] = {Vector::zero(), principal.column[k] * slide};
  }
}

inline void integrate(const Plan& plan, Block& block, const Workspace& work) {
  const float step = plan.scene.time_step();
  for (int index = 0; index < plan.dof_count(); ++index) {
    DofState& dof = block.dofs[index];
    dof.speed += speed_change(plan, work, index);
    dof.position += dof.speed * step;
  }
  if (plan.object < 0) return;

  ObjectState& object = block.object;
  const Spatial* motions = &work.motions[plan.motions[plan.object_frame()].start];
  const Real* change = &work.change[plan.dof_count()];
  for (int k = 0; k < 3; ++k) {
    object.spin += motions[k].angular * change[k];
    object.velocity += motions[3 + k].linear * change[3 + k];
  }
  object.spin = clamp(object.spin, Vector::all(Vec3::Constant(-max_spin)),
                      Vector::all(Vec3::Constant(max_spin)));
  object.center += object.velocity * Real(step);
  const Vector half_turn = object.spin * Real(step / 2);
  const Real tangent_ratio = 1.F + dot(half_turn, half_turn) * (1.F / 3);
  object.orientation =
      (Rotation{Real(1), half_turn * tangent_ratio} * object.orientation).normalized();
}

}  // namespace deft::simd::DEFT_SIMD_ISA
