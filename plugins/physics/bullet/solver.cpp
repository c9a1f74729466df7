#include "solver.hpp"

#include <span>

namespace deft::bullet {
namespace {

/// Bullet reads this many values per side, whatever we use of them.
int width(const Solver::Mover& mover) { return mover.body->getNumDofs() + 6; }

/// Bullet's arrays grow to the exact size asked for, which would copy them for every row.
void append_zeros(btAlignedObjectArray<btScalar>& values, int count) {
  if (values.size() + count > values.capacity()) values.reserve(2 * (values.size() + count));
  values.resize(values.size() + count, 0);
}

/// Rows hold their response in m_jacDiagABInv until this turns it into a mass.
void set_response(btMultiBodySolverConstraint& row, double response) {
  row.m_jacDiagABInv = response > 1e-6 ? 1 / response : 0;
  row.m_rhs *= row.m_jacDiagABInv;
}

}  // namespace

Solver::Solver(std::vector<Mover> movers) : movers_(std::move(movers)) {
  for (const Mover& mover : movers_) {
    offsets_.push_back(m_data.m_deltaVelocities.size());
    append_zeros(m_data.m_deltaVelocities, width(mover));
  }
}

void Solver::clear() {
  m_multiBodyNonContactConstraints.resize(0);
  m_multiBodyNormalContactConstraints.resize(0);
  m_multiBodyFrictionContactConstraints.resize(0);
  m_data.m_jacobians.resize(0);
  m_data.m_deltaVelocitiesUnitImpulse.resize(0);
  std::fill_n(&m_data.m_deltaVelocities[0], m_data.m_deltaVelocities.size(), 0);
}

double Solver::free_speed(const Sides& sides) const {
  double speed = 0;
  for (const auto& [mover, jacobian] : sides) {
    if (mover < 0) continue;
    const Eigen::VectorXd& speeds = *movers_[mover].speeds;
    speed += speeds.dot(Eigen::Map<const Eigen::VectorXd>(jacobian, speeds.size()));
  }
  return speed;
}

btMultiBodySolverConstraint Solver::make_row(const Sides& sides, double speed, double* impulse) {
  btMultiBodySolverConstraint row;
  row.m_rhs = speed - free_speed(sides);
  row.m_appliedImpulse = *impulse;
  row.m_originalContactPoint = impulse;
  row.m_cfm = row.m_jacDiagABInv = 0;
  const auto attach = [&](const Side& side, btMultiBody*& body, int& jacobian_index,
                          int& change_index) {
    if (side.mover < 0) return;
    const Mover& mover = movers_[side.mover];
    body = mover.body;
    jacobian_index = m_data.m_jacobians.size();
    change_index = offsets_[side.mover];
    append_zeros(m_data.m_jacobians, width(mover));
    append_zeros(m_data.m_deltaVelocitiesUnitImpulse, width(mover));
    const Eigen::Index size = mover.speeds->size();
    Eigen::Map<Eigen::VectorXd> jacobian(&m_data.m_jacobians[jacobian_index], size);
    Eigen::Map<Eigen::VectorXd> response(&m_data.m_deltaVelocitiesUnitImpulse[jacobian_index],
                                         size);
    for (Eigen::Index k = 0; k < size; ++k) {
      jacobian[k] = side.jacobian[k];
      if (jacobian[k] != 0) response += jacobian[k] * mover.response->col(k);
    }
    row.m_jacDiagABInv += jacobian.dot(response);
    applyDeltaVee(response.data(), *impulse, change_index, static_cast<int>(size));
  };
  attach(sides[0], row.m_multiBodyA, row.m_jacAindex, row.m_deltaVelAindex);
  attach(sides[1], row.m_multiBodyB, row.m_jacBindex, row.m_deltaVelBindex);
  return row;
}

void Solver::add_joint_row(const Side& side, double speed, double least, double most,
                           double* impulse) {
  btMultiBodySolverConstraint row = make_row({side}, speed, impulse);
  set_response(row, row.m_jacDiagABInv);
  row.m_lowerLimit = least;
  row.m_upperLimit = most;
  m_multiBodyNonContactConstraints.push_back(row);
}

void Solver::add_contact(const std::array<Sides, 3>& rows, double speed, double friction,
                         const std::array<double*, 3>& impulses) {
  btMultiBodySolverConstraint normal = make_row(rows[0], speed, impulses[0]);
  set_response(normal, normal.m_jacDiagABInv);
  normal.m_lowerLimit = 0;
  normal.m_upperLimit = BT_LARGE_FLOAT;
  std::array tangents{make_row(rows[1], 0, impulses[1]), make_row(rows[2], 0, impulses[2])};
  // One mass for both keeps sliding friction opposed to the motion, whatever their yaw.
  const double response = std::max(tangents[0].m_jacDiagABInv, tangents[1].m_jacDiagABInv);
  for (btMultiBodySolverConstraint& tangent : tangents) {
    set_response(tangent, response);
    tangent.m_friction = friction;
    tangent.m_frictionIndex = m_multiBodyNormalContactConstraints.size();
    m_multiBodyFrictionContactConstraints.push_back(tangent);
  }
  m_multiBodyNormalContactConstraints.push_back(normal);
}

template <class Visit>
void Solver::each_row(Visit visit) {
  for (auto* rows : {&m_multiBodyNonContactConstraints, &m_multiBodyNormalContactConstraints,
                     &m_multiBodyFrictionContactConstraints}) {
    for (int index = 0; index < rows->size(); ++index) visit((*rows)[index]);
  }
}

/// Nonsmooth conjugate gradients, as Bullet has for rigid bodies but not for multibodies. Sweeps
/// alone let a light object be squeezed out of a pinch.
void Solver::accelerate(std::size_t impulses, double& last_progress) {
  double progress = 0;
  for (const Iterate& row : std::span(iterates_).first(impulses))
    progress += (*row.value - row.before) * (*row.value - row.before);
  const double momentum = progress < last_progress ? progress / last_progress : 0;
  last_progress = progress;
  for (auto& [value, before, direction] : iterates_) {
    *value += momentum * direction;
    direction = *value - before;
    before = *value;
  }
}

void Solver::solve(int iterations) {
  btContactSolverInfo settings;
  settings.m_numIterations = iterations;
  settings.m_solverMode = SOLVER_USE_2_FRICTION_DIRECTIONS;
  // Of the largest squared change in a row's speed. A step that is not yet tolerable gets more
  // sweeps.
  constexpr double settled = 1e-10;
  constexpr double tolerable = 1e-6;
  iterates_.clear();
  each_row([this](btMultiBodySolverConstraint& row) {
    iterates_.push_back({&row.m_appliedImpulse, row.m_appliedImpulse});
  });
  const std::size_t impulses = iterates_.size();
  for (int index = 0; index < m_data.m_deltaVelocities.size(); ++index)
    iterates_.push_back({&m_data.m_deltaVelocities[index], m_data.m_deltaVelocities[index]});

  double progress = 0;
  const int most_sweeps = 5 * iterations;
  for (int sweep = 0; sweep < most_sweeps; ++sweep) {
    const double change =
        solveSingleIteration(sweep, nullptr, 0, nullptr, 0, nullptr, 0, settings, nullptr);
    if (change < (sweep + 1 < iterations ? settled : tolerable)) break;
    // Bullet reverses some rows' order on odd sweeps, so a round is two of them.
    if (sweep % 2 == 1 && sweep + 2 < most_sweeps) accelerate(impulses, progress);
  }
  each_row([](const btMultiBodySolverConstraint& row) {
    *static_cast<double*>(row.m_originalContactPoint) = row.m_appliedImpulse;
  });
}

Eigen::Map<const Eigen::VectorXd> Solver::change(int mover) const {
  return {&m_data.m_deltaVelocities[offsets_[mover]], movers_[mover].speeds->size()};
}

}  // namespace deft::bullet
