#include "articulation.hpp"

#include <deft/kinematics.hpp>
#include <ranges>

namespace deft::bullet {
namespace {

/// Bullet drops a joint that moves no inertia; this much keeps it and changes nothing else.
constexpr float least_inertia = 1e-10F;

Eigen::Matrix<double, 6, 6> spatial_inertia(const btMultibodyLink& link) {
  const btTransform& frame = link.m_cachedWorldTransform;
  Eigen::Matrix3d axes;
  for (int k = 0; k < 3; ++k) axes.col(k) = to_double(frame.getBasis().getColumn(k));
  const Eigen::Matrix3d lever = to_double(frame.getOrigin()).asSkewSymmetric().toDenseMatrix();
  Eigen::Matrix<double, 6, 6> inertia;
  inertia << axes * to_double(link.m_inertiaLocal).asDiagonal() * axes.transpose() -
                 link.m_mass * lever * lever,
      link.m_mass * lever, -link.m_mass * lever, link.m_mass * Eigen::Matrix3d::Identity();
  return inertia;
}

}  // namespace

MultiBody::MultiBody(int links, bool fixed_base)
    : btMultiBody(links, 1, {1, 1, 1}, fixed_base, /*canSleep=*/false) {
  setLinearDamping(0);
  setAngularDamping(0);
}

void MultiBody::accelerate(double step) {
  computeAccelerationsArticulatedBodyAlgorithmMultiDof(step, scalars_, vectors_, matrices_, false,
                                                       false, false);
  clearForcesAndTorques();
}

void MultiBody::place_links() { forwardKinematics(rotations_, vectors_); }

Articulation::Articulation(const Scene& scene, const Mechanism& mechanism)
    : scene_(scene),
      mechanism_(mechanism),
      body_(static_cast<int>(mechanism.bodies.size()), /*fixed_base=*/true),
      motions_(mechanism.bodies.size()),
      composites_(mechanism.bodies.size()) {
  for (const auto [index, body] : std::views::enumerate(mechanism.bodies)) {
    const auto [inertial, moments] = body.inertia.principal();
    from_inertial_.push_back(to_bullet(inertial).inverse());
    const btTransform pivot =
        (body.parent < 0 ? btTransform::getIdentity() : from_inertial_[body.parent]) *
        to_bullet(body.origin);
    const btMatrix3x3& to_principal = from_inertial_.back().getBasis();
    const Joint& joint = scene.robot.joints[index];
    const auto setup = joint.type == JointType::revolute ? &btMultiBody::setupRevolute
                                                         : &btMultiBody::setupPrismatic;
    (body_.*setup)(index, std::max(body.inertia.mass, least_inertia),
                   to_bullet(Vec3(moments.cwiseMax(least_inertia))), body.parent,
                   (pivot * to_bullet(inertial)).getRotation().inverse(),
                   to_principal * to_bullet(joint.axis).normalized(), pivot.getOrigin(),
                   to_principal * to_bullet(inertial.position), /*disableParentCollision=*/true);
  }
  body_.finalizeMultiDof();
  body_.setMaxCoordinateVelocity(BT_LARGE_FLOAT);
  const auto joints = std::ssize(mechanism.bodies);
  const auto dofs = std::ssize(mechanism.dofs);
  joint_mass_.setZero(joints, joints);
  joint_change_.setZero(joints);
  dof_mass_.setZero(dofs, dofs);
  response_.setZero(dofs, dofs);
  impulse_.setZero(dofs);
  speeds_.setZero(dofs);
}

void Articulation::reset(const State& start, const Dynamics& dynamics) {
  for (const auto [index, body] : std::views::enumerate(mechanism_.bodies)) {
    const int leader = mechanism_.dofs[body.dof].joint;
    body_.setJointPos(index, double{body.ratio} * start.joint_positions[leader] + body.offset);
    speeds_[body.dof] = start.joint_velocities[leader];
  }
  set_joint_speeds();
  body_.place_links();
  actuators_ = scaled_actuators(scene_.robot, dynamics);
}

void Articulation::set_joint_speeds() {
  for (const auto [index, body] : std::views::enumerate(mechanism_.bodies))
    body_.setJointVel(index, body.ratio * speeds_[body.dof]);
}

btTransform Articulation::frame(int body) const {
  return body < 0 ? btTransform::getIdentity()
                  : body_.getLink(body).m_cachedWorldTransform * from_inertial_[body];
}

void Articulation::compute_mass_matrix() {
  const int count = body_.getNumLinks();
  for (int index = 0; index < count; ++index) {
    const btTransform pivot = frame(index);
    const Joint& joint = scene_.robot.joints[index];
    const btVector3 axis = pivot.getBasis() * to_bullet(joint.axis).normalized();
    if (joint.type == JointType::revolute) {
      motions_[index] << to_double(axis), to_double(pivot.getOrigin().cross(axis));
    } else {
      motions_[index] << Eigen::Vector3d::Zero(), to_double(axis);
    }
    composites_[index] = spatial_inertia(body_.getLink(index));
  }
  for (int index = count - 1; index >= 0; --index) {
    const Vector6 momentum = composites_[index] * motions_[index];
    for (int above = index; above >= 0; above = body_.getParent(above)) {
      joint_mass_(index, above) = joint_mass_(above, index) = motions_[above].dot(momentum);
    }
    if (const int parent = body_.getParent(index); parent >= 0)
      composites_[parent] += composites_[index];
  }
}

void Articulation::move_freely(std::span<const float> targets) {
  const int count = body_.getNumLinks();
  if (count == 0) return;
  const double step = scene_.time_step();
  compute_mass_matrix();
  for (int index = 0; index < count; ++index) {
    if (scene_.robot.feels_gravity)
      body_.addLinkForce(index, to_bullet(scene_.gravity) * body_.getLinkMass(index));
    joint_change_[index] = -body_.getJointVel(index);
  }
  body_.accelerate(step);
  for (int index = 0; index < count; ++index) joint_change_[index] += body_.getJointVel(index);

  // M times Bullet's change in speed is the impulse of gravity and motion.
  impulse_.setZero();
  dof_mass_.setZero();
  for (const auto [column, body] : std::views::enumerate(mechanism_.bodies)) {
    impulse_[body.dof] += body.ratio * joint_mass_.col(column).dot(joint_change_);
    for (const auto [row, other] : std::views::enumerate(mechanism_.bodies))
      dof_mass_(other.dof, body.dof) += other.ratio * body.ratio * joint_mass_(row, column);
  }
  for (const auto [index, dof] : std::views::enumerate(mechanism_.dofs)) {
    const auto drive = drive_law(dof, actuators_, targets, position(index), speeds_[index], step);
    impulse_[index] += step * (drive.effort - dof.damping * speeds_[index]);
    dof_mass_(index, index) += drive.impedance + dof.armature + step * dof.damping;
  }
  response_.setIdentity();
  factor_.compute(dof_mass_).solveInPlace(response_);
  speeds_.noalias() += response_ * impulse_;
}

void Articulation::add_jacobian(int body, const Vector6& line, double* jacobian) const {
  for (; body >= 0; body = mechanism_.bodies[body].parent) {
    jacobian[mechanism_.bodies[body].dof] +=
        mechanism_.bodies[body].ratio * motions_[body].dot(line);
  }
}

void Articulation::integrate(const Eigen::Ref<const Eigen::VectorXd>& change) {
  speeds_ += change;
  set_joint_speeds();
  body_.stepPositionsMultiDof(scene_.time_step());
  body_.place_links();
}

void Articulation::write(State& state) const {
  for (int index = 0; index < body_.getNumLinks(); ++index) {
    state.joint_positions[index] = static_cast<float>(body_.getJointPos(index));
    state.joint_velocities[index] = static_cast<float>(body_.getJointVel(index));
  }
  place_links(scene_.robot, state);
}

}  // namespace deft::bullet
