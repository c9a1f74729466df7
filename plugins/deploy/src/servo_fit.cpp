#include "servo_fit.hpp"

#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace deft {
namespace {

constexpr double longest_step = 0.004;  // s; the midpoint rule adds no lag of its own.
constexpr double widest_inertia_factor = 3;
/// A log may begin in motion, which a replay does not. This much of it, s, is left out of a fit.
constexpr double lead_in = 0.4;

struct Motion {
  double position = 0;
  double speed = 0;

  void follow(const ServoModel& servo, double target, double seconds) {
    const bool stuck = speed == 0 && std::abs(servo.kp * (target - position)) <= servo.friction;
    if (stuck || seconds <= 0) return;
    const int steps = static_cast<int>(std::ceil(seconds / longest_step));
    const double step = seconds / steps;
    const double mobility =
        step / (servo.inertia + step * (servo.kd + servo.damping + step * servo.kp / 2) / 2);
    const double grip = mobility * servo.friction;
    for (int index = 0; index < steps; ++index) {
      const double pull = servo.kp * (target - position - step * speed / 2) - servo.kd * speed;
      const double free_speed = speed + mobility * (std::clamp(pull, -servo.effort, servo.effort) -
                                                    servo.damping * speed);
      const double next = free_speed - std::clamp(free_speed, -grip, grip);
      position += step * (speed + next) / 2;
      speed = next;
    }
  }
};

}  // namespace

Eigen::ArrayXd replay(const ServoModel& servo, const JointLog& log) {
  Eigen::ArrayXd positions(log.times.size());
  Motion motion{log.positions[0]};
  double time = log.times[0];
  auto held = log.targets.begin();
  const auto advance_to = [&](double later) {
    motion.follow(servo, held->value, later - time);
    time = std::max(time, later);
  };
  for (Eigen::Index row = 0; row < positions.size(); ++row) {
    for (; held + 1 != log.targets.end() && held[1].time < log.times[row]; ++held)
      advance_to(held[1].time);
    advance_to(log.times[row]);
    positions[row] = motion.position;
  }
  return positions;
}

ServoFit fit_damping(const ServoModel& servo, const JointLog& log, double widest_factor) {
  constexpr int most_iterations = 12;
  constexpr double nudge = 0.01;
  constexpr double longest_stride = 0.7;
  constexpr double converged = 1e-3;
  const Eigen::Index rows = (log.times >= log.times[0] + lead_in).count();
  // The unknowns are the logarithms of factors on the damping and the inertia.
  const auto errors_at = [&](const Eigen::Array2d& unknowns) -> Eigen::VectorXd {
    ServoModel tried = servo;
    tried.kd *= std::exp(unknowns[0]);
    tried.inertia *= std::exp(unknowns[1]);
    const Eigen::ArrayXd errors = (replay(tried, log) - log.positions).tail(rows);
    return errors - errors.mean();  // A steady sag is not the damping's doing.
  };
  const Eigen::Array2d bounds(std::log(widest_factor), std::log(widest_inertia_factor));
  Eigen::Array2d unknowns = Eigen::Array2d::Zero();
  Eigen::VectorXd errors = errors_at(unknowns);
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    Eigen::MatrixX2d jacobian(rows, 2);
    jacobian.col(0) = (errors_at(unknowns + Eigen::Array2d(nudge, 0)) - errors) / nudge;
    jacobian.col(1) = (errors_at(unknowns + Eigen::Array2d(0, nudge)) - errors) / nudge;
    const Eigen::Matrix2d normal =
        jacobian.transpose().lazyProduct(jacobian) + 1e-15 * Eigen::Matrix2d::Identity();
    const Eigen::Vector2d descent = -jacobian.transpose().lazyProduct(errors);
    // The inertia's step is cut to its bounds first, and the damping makes the best of that.
    const auto stride_of = [&](int index, double stride) {
      return std::clamp(std::clamp(stride, -longest_stride, longest_stride),
                        -bounds[index] - unknowns[index], bounds[index] - unknowns[index]);
    };
    Eigen::Array2d stride;
    stride[1] = stride_of(1, (normal.inverse() * descent)[1]);
    stride[0] = stride_of(0, (descent[0] - normal(0, 1) * stride[1]) / normal(0, 0));
    unknowns += stride;
    errors = errors_at(unknowns);
    if (stride.abs().maxCoeff() < converged) break;
  }
  return {servo.kd * std::exp(unknowns[0]), errors.squaredNorm()};
}

}  // namespace deft
