#include "world.hpp"

namespace deft::bullet {
namespace {

constexpr int robot_mover = 0;
/// A joint's bound takes part in a step if the joint's free speed is within this of it, rad/s.
constexpr float bound_speed_margin = 15;

btVector3 friction_impulse(const btManifoldPoint& point) {
  return point.m_lateralFrictionDir1 * point.m_appliedImpulseLateral1 +
         point.m_lateralFrictionDir2 * point.m_appliedImpulseLateral2;
}

btVector3 midpoint(const btManifoldPoint& point) {
  return (point.m_positionWorldOnA + point.m_positionWorldOnB) / 2;
}

template <class Visit>
void each_point(const Geometry& geometry, Collisions& collisions, Visit visit) {
  for (auto& [pair, touching] : collisions.manifolds()) {
    for (int index = 0; index < touching.manifold.getNumContacts(); ++index) {
      visit(std::array{geometry.colliders[pair[0]].part, geometry.colliders[pair[1]].part},
            touching.manifold.getContactPoint(index));
    }
  }
}

}  // namespace

World::World(const Scene& scene, const Mechanism& mechanism, const Geometry& geometry,
             int iterations)
    : scene_(scene),
      mechanism_(mechanism),
      geometry_(geometry),
      iterations_(iterations),
      robot_(scene, mechanism),
      collisions_(geometry),
      solver_(list_movers()),
      jacobians_(std::max<Eigen::Index>(6, std::ssize(mechanism.dofs)), 6) {}

std::vector<Solver::Mover> World::list_movers() {
  std::vector<Solver::Mover> movers = {{&robot_.multibody(), &robot_.speeds(), &robot_.response()}};
  for (const Object& object : scene_.objects) {
    mover_of_object_.push_back(object.fixed ? -1 : static_cast<int>(movers.size()));
    const auto& body = objects_.emplace_back(object.fixed ? nullptr : std::make_unique<FreeBody>());
    if (body) movers.push_back({&body->multibody(), &body->speeds(), &body->response()});
  }
  return movers;
}

void World::reset(const State& start, const Dynamics& dynamics) {
  dynamics_ = dynamics;
  robot_.reset(start, dynamics);
  starts_ = start.objects;
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    if (objects_[index])
      objects_[index]->reset(start.objects[index],
                             inertia_of(scene_.objects[index], dynamics.objects[index]));
  }
  collisions_.clear();
  joint_impulses_.assign(mechanism_.dofs.size(), {});
}

void World::step(std::span<const float> targets, State& state) {
  contacts_.clear();
  for (int index = 0; index < scene_.substeps; ++index) {
    substep(targets);
    note_contacts(index);
  }
  contacts_.write(scene_.substeps, state.contacts);
  robot_.write(state);
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    if (objects_[index]) state.objects[index] = objects_[index]->state();
  }
}

void World::note_contacts(int step) {
  each_point(
      geometry_, collisions_, [&](const std::array<Part, 2>& parts, const btManifoldPoint& point) {
        if (point.m_appliedImpulse <= 0) return;
        const btVector3 impulse =
            point.m_normalWorldOnB * point.m_appliedImpulse + friction_impulse(point);
        contacts_.add(
            step, {parts[0], parts[1], to_float(midpoint(point)), to_float(point.m_normalWorldOnB),
                   to_float(impulse / scene_.time_step())});
      });
}

void World::substep(std::span<const float> targets) {
  const double step = scene_.time_step();
  frames_.clear();
  for (const Mechanism::Mount& mount : mechanism_.mounts)
    frames_.push_back(robot_.frame(mount.body));
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    frames_.push_back(objects_[index] ? objects_[index]->frame() : to_bullet(starts_[index].pose));
    if (objects_[index]) objects_[index]->move_freely(scene_.gravity, step);
  }
  robot_.move_freely(targets);
  collisions_.update(frames_);

  solver_.clear();
  add_joint_rows();
  each_point(geometry_, collisions_, std::bind_front(&World::add_contact, this));
  solver_.solve(iterations_);

  robot_.integrate(solver_.change(robot_mover));
  for (std::size_t index = 0; index < objects_.size(); ++index) {
    if (objects_[index])
      objects_[index]->integrate(solver_.change(mover_of_object_[index]).data(), step);
  }
}

/// Limits act before they are crossed. Bullet's own act after, and give up on a deep overshoot.
void World::add_joint_rows() {
  const double step = scene_.time_step();
  for (int index = 0; index < std::ssize(mechanism_.dofs); ++index) {
    const Mechanism::Dof& dof = mechanism_.dofs[index];
    auto& [drag, push, pull] = joint_impulses_[index];
    jacobians_.col(0).setUnit(index);
    const Solver::Side side{robot_mover, jacobians_.data()};
    if (dof.friction > 0)
      solver_.add_joint_row(side, 0, -dof.friction * step, dof.friction * step, &drag);

    const auto [slowest, fastest] = allowed_speeds(dof, robot_.position(index), step);
    const double margin = std::min(bound_speed_margin, dof.max_speed * 0.75F);
    const double speed = robot_.speeds()[index];
    if (speed < slowest + margin) {
      solver_.add_joint_row(side, slowest, 0, BT_LARGE_FLOAT, &push);
    } else {
      push = 0;
    }
    if (speed > fastest - margin) {
      solver_.add_joint_row(side, fastest, -BT_LARGE_FLOAT, 0, &pull);
    } else {
      pull = 0;
    }
  }
}

Solver::Sides World::sides(const std::array<Part, 2>& parts, const btVector3& point,
                           const btVector3& direction, int row) {
  Solver::Sides found;
  jacobians_.middleCols<2>(2L * row).setZero();
  for (int side = 0; side < 2; ++side) {
    const btVector3 along = side == 0 ? direction : -direction;
    if (const int link = parts[side].link; link >= 0) {
      // A link always comes first, and two links share one side.
      found[0] = {robot_mover, &jacobians_(0, 2L * row)};
      robot_.add_jacobian(mechanism_.mounts[link].body, line_of_action(point, along),
                          &jacobians_(0, 2L * row));
    } else if (const auto& body = objects_[parts[side].object]) {
      auto jacobian = jacobians_.col(2L * row + side);
      jacobian.head<6>() = line_of_action(point - body->center(), along);
      found[side] = {mover_of_object_[parts[side].object], jacobian.data()};
    }
  }
  return found;
}

void World::add_contact(const std::array<Part, 2>& parts, btManifoldPoint& point) {
  const double step = scene_.time_step();
  const btVector3 position = midpoint(point);
  const btVector3& normal = point.m_normalWorldOnB;
  const Solver::Sides normal_row = sides(parts, position, normal, 0);
  const double gap = point.getDistance();
  if (gap + step * std::min(0.0, solver_.free_speed(normal_row)) >= contact_margin(parts)) {
    point.m_appliedImpulse = point.m_appliedImpulseLateral1 = point.m_appliedImpulseLateral2 = 0;
    return;
  }
  const btVector3 remembered = friction_impulse(point);
  btPlaneSpace1(normal, point.m_lateralFrictionDir1, point.m_lateralFrictionDir2);
  point.m_appliedImpulseLateral1 = remembered.dot(point.m_lateralFrictionDir1);
  point.m_appliedImpulseLateral2 = remembered.dot(point.m_lateralFrictionDir2);
  solver_.add_contact(
      {normal_row, sides(parts, position, point.m_lateralFrictionDir1, 1),
       sides(parts, position, point.m_lateralFrictionDir2, 2)},
      least_opening_speed(gap, step, max_separation_speed),
      (friction_of(scene_, dynamics_, parts[0]) + friction_of(scene_, dynamics_, parts[1])) / 2,
      {&point.m_appliedImpulse, &point.m_appliedImpulseLateral1, &point.m_appliedImpulseLateral2});
}

}  // namespace deft::bullet
