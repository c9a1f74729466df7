#pragma once

#include <memory>

#include "../contact_mean.hpp"
#include "collisions.hpp"
#include "free_body.hpp"
#include "solver.hpp"

namespace deft::bullet {

/// One copy of the scene. It shares nothing that changes, and uses none of Bullet's globals.
class World {
 public:
  World(const Scene& scene, const Mechanism& mechanism, const Geometry& geometry, int iterations);

  void reset(const State& start, const Dynamics& dynamics);
  void step(std::span<const float> targets, State& state);

 private:
  /// Movers are numbered: the robot, then the free objects.
  std::vector<Solver::Mover> list_movers();
  void substep(std::span<const float> targets);
  void note_contacts(int step);
  void add_joint_rows();
  void add_contact(const std::array<Part, 2>& parts, btManifoldPoint& point);
  Solver::Sides sides(const std::array<Part, 2>& parts, const btVector3& point,
                      const btVector3& direction, int row);

  const Scene& scene_;
  const Mechanism& mechanism_;
  const Geometry& geometry_;
  int iterations_;
  Dynamics dynamics_;
  std::vector<BodyState> starts_;  ///< Of the objects; fixtures stay there.
  Articulation robot_;
  std::vector<std::unique_ptr<FreeBody>> objects_;  ///< Null for a fixture.
  std::vector<int> mover_of_object_;
  Collisions collisions_;
  Solver solver_;
  physics::ContactMean contacts_;
  std::vector<btTransform> frames_;
  std::vector<std::array<double, 3>>
      joint_impulses_;         ///< Per dof: friction, lower and upper bound.
  Eigen::MatrixXd jacobians_;  ///< A column per side of a contact's rows.
};

}  // namespace deft::bullet
