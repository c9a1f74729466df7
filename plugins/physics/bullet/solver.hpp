#pragma once

#include <BulletDynamics/Featherstone/btMultiBodyConstraintSolver.h>

#include <Eigen/Core>
#include <array>
#include <vector>

namespace deft::bullet {

/// Bullet's multibody Gauss-Seidel, with its friction cone, on rows whose responses we supply.
class Solver : private btMultiBodyConstraintSolver {
 public:
  /// Something that impulses move: the robot in its dofs, or a free object as (spin, velocity).
  struct Mover {
    btMultiBody* body = nullptr;
    const Eigen::VectorXd* speeds = nullptr;
    const Eigen::MatrixXd* response = nullptr;
  };
  /// The speed that a row governs is the sum over its sides of jacobian . speeds.
  struct Side {
    int mover = -1;
    const double* jacobian = nullptr;
  };
  using Sides = std::array<Side, 2>;

  explicit Solver(std::vector<Mover> movers);

  void clear();
  [[nodiscard]] double free_speed(const Sides& sides) const;
  /// Adds a row that asks for `speed` with an impulse from `least` to `most`. `*impulse` gives its
  /// starting value and receives the result.
  void add_joint_row(const Side& side, double speed, double least, double most, double* impulse);
  /// The same for a contact: rows along the normal, which may open at `speed` or more, and the two
  /// tangents.
  void add_contact(const std::array<Sides, 3>& rows, double speed, double friction,
                   const std::array<double*, 3>& impulses);
  void solve(int iterations);
  /// What the impulses added to a mover's speeds.
  [[nodiscard]] Eigen::Map<const Eigen::VectorXd> change(int mover) const;

 private:
  /// An impulse, or a change of speed, and how it moved in the last round of sweeps.
  struct Iterate {
    double* value = nullptr;
    double before = 0;
    double direction = 0;
  };

  template <class Visit>
  void each_row(Visit visit);
  void accelerate(std::size_t impulses, double& last_progress);
  btMultiBodySolverConstraint make_row(const Sides& sides, double speed, double* impulse);

  std::vector<Mover> movers_;
  std::vector<Iterate> iterates_;  // The rows' impulses come first.
  std::vector<int> offsets_;
};

}  // namespace deft::bullet
