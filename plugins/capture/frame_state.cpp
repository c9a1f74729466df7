#include "frame_state.hpp"

#include "series.hpp"

namespace deft::capture {
namespace {

// Deviations.
constexpr float usual_acceleration = 2.5F;  // m/s^2
constexpr float usual_spin_up = 20;         // rad/s^2
constexpr float resting_drift = 0.0001F;    // m in a frame.
constexpr float held_drift = 0.0015F;
/// In rad for each metre of drift. An object whose estimates spin wildly is trusted to turn less.
constexpr float usual_turn_per_drift = 25;
constexpr float least_turn_per_drift = 4;

Eigen::VectorXd change_between(const FrameState& from, const FrameState& to) {
  Eigen::Matrix<float, frame_width, 1> change;
  change << to.hand.palm.position - from.hand.palm.position,
      turn_between(from.hand.palm, to.hand.palm), to.hand.angles - from.hand.angles,
      to.object.position - from.object.position, turn_between(from.object, to.object);
  return change.cast<double>();
}

}  // namespace

void move(FrameState& state, const Eigen::VectorXf& step) {
  const auto move_pose = [&](Pose& pose, int column) {
    pose.position += step.segment<3>(column);
    pose.orientation =
        (rotation(Vec3(step.segment<3>(column + 3))) * pose.orientation).normalized();
  };
  move_pose(state.hand.palm, 0);
  state.hand.angles += step.segment<2 * bone_count>(6);
  move_pose(state.object, object_column);
}

double add_smoothness(std::span<const FrameState, 3> three, double earlier, double later, int first,
                      Banded* equations) {
  Eigen::VectorXd scales = Eigen::VectorXd::Constant(frame_width, 1 / usual_spin_up);
  scales.head<3>() = scales.segment<3>(object_column).setConstant(1 / usual_acceleration);
  const double middle = (earlier + later) / 2;
  scales *= std::sqrt(middle * demo_rate) / middle;
  const Eigen::VectorXd errors = scales.cwiseProduct(change_between(three[1], three[2]) / later -
                                                     change_between(three[0], three[1]) / earlier);
  if (equations != nullptr)
    equations->add_each(first, Eigen::Vector3d(1 / earlier, -1 / earlier - 1 / later, 1 / later),
                        scales, errors);
  return errors.squaredNorm();
}

double add_steadiness(const FrameState& before, const FrameState& now, double seconds,
                      float turn_noise, bool may_slip, int first, Banded* equations) {
  if (now.phase == Phase::unknown) return 0;
  const Eigen::VectorXd change = change_between(before, now);
  Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(6, 2L * frame_width);
  auto own = jacobian.rightCols<frame_width>();
  own.middleCols<6>(object_column).setIdentity();
  if (now.phase == Phase::held) {
    own.leftCols<6>().diagonal().setConstant(-1);
    own.block<3, 3>(0, 3) =
        cross_matrix(now.object.position - now.hand.palm.position).cast<double>();
  }
  own /= (now.phase == Phase::held ? held_drift : resting_drift) * std::sqrt(seconds * demo_rate);
  own.bottomRows<3>() /=
      std::lerp(usual_turn_per_drift, least_turn_per_drift, ramp(turn_noise, 0.2F, 0.4F));
  jacobian.leftCols<frame_width>() = -own;
  const Eigen::VectorXd errors = own.lazyProduct(change);
  const double size = errors.squaredNorm();
  const bool yields = may_slip && now.phase == Phase::held;
  const double weight = yields ? 1 / std::sqrt(1 + size) : 1;
  if (equations != nullptr) equations->add(first, weight * jacobian, weight * errors);
  return yields ? std::log1p(size) : size;
}

}  // namespace deft::capture
