#pragma once

#include <BulletDynamics/Featherstone/btMultiBody.h>

#include <Eigen/Cholesky>
#include <deft/mechanism.hpp>
#include <span>
#include <vector>

#include "convert.hpp"

namespace deft::bullet {

/// A btMultiBody with Bullet's hidden damping off, and the scratch space that its calls ask for.
class MultiBody : public btMultiBody {
 public:
  MultiBody(int links, bool fixed_base);
  /// Featherstone's algorithm: advances the velocities under the applied forces, and clears those.
  void accelerate(double step);
  void place_links();

 private:
  btAlignedObjectArray<btScalar> scalars_;
  btAlignedObjectArray<btVector3> vectors_;
  btAlignedObjectArray<btMatrix3x3> matrices_;
  btAlignedObjectArray<btQuaternion> rotations_;
};

/// The robot as a btMultiBody, with what Bullet lacks folded into its response to impulses.
///
/// Bullet has no armature, and its iterations barely converge on the motor and gear rows of very
/// light links. Drives, armature and couplings are therefore solved exactly, by replacing the
/// inverse mass matrix with the inverse of T'MT + D: T maps dofs to joints, and the diagonal D
/// holds the armature and the drives' impedance.
class Articulation {
 public:
  Articulation(const Scene& scene, const Mechanism& mechanism);

  void reset(const State& start, const Dynamics& dynamics);
  /// Finds the speeds with which the robot would end the step if it touched nothing.
  void move_freely(std::span<const float> targets);
  /// Ends the step, with `change` added to those speeds.
  void integrate(const Eigen::Ref<const Eigen::VectorXd>& change);
  void write(State& state) const;

  /// A body's frame; the world's for -1.
  [[nodiscard]] btTransform frame(int body) const;
  [[nodiscard]] double position(int dof) const {
    return body_.getJointPos(mechanism_.dofs[dof].joint);
  }
  [[nodiscard]] const Eigen::VectorXd& speeds() const { return speeds_; }
  /// The change in the dofs' speeds per unit impulse on each.
  [[nodiscard]] const Eigen::MatrixXd& response() const { return response_; }
  /// Adds, per unit speed of each dof, a body's speed along `line`.
  void add_jacobian(int body, const Vector6& line, double* jacobian) const;
  MultiBody& multibody() { return body_; }

 private:
  void compute_mass_matrix();
  void set_joint_speeds();

  const Scene& scene_;
  const Mechanism& mechanism_;
  MultiBody body_;
  std::vector<btTransform> from_inertial_;  ///< Bullet puts a link's frame on its principal axes.
  std::vector<Actuator> actuators_;
  std::vector<Vector6> motions_;
  std::vector<Eigen::Matrix<double, 6, 6>> composites_;
  Eigen::MatrixXd joint_mass_, dof_mass_, response_;
  Eigen::VectorXd joint_change_, impulse_, speeds_;
  Eigen::LLT<Eigen::MatrixXd> factor_;
};

}  // namespace deft::bullet
