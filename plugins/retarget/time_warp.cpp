#include "time_warp.hpp"

#include <deft/services/arm.hpp>

namespace deft::retargeting {
namespace {

// Shares of the robot's limits. The rest is left for a policy's corrections.
constexpr float arm_speed_share = 0.5F;
constexpr float finger_speed_share = 0.3F;
constexpr float effort_share = 0.5F;
constexpr float most_acceleration = 8;  // rad/s^2, for joints that move the whole arm's mass.
constexpr float gripping_slowdown = 1.8F;
/// Each pass stretches by only this power of the excess, since neighbours are stretched too.
constexpr float stretch_power = 0.15F;
constexpr int pacing_passes = 30;

/// Each interval lasts at least this share of its neighbours, so that the pace changes gently.
void ease(std::vector<float>& durations) {
  constexpr float share = 0.8F;
  for (std::size_t k = 1; k < durations.size(); ++k)
    durations[k] = std::max(durations[k], share * durations[k - 1]);
  for (std::size_t k = durations.size() - 1; k-- > 0;)
    durations[k] = std::max(durations[k], share * durations[k + 1]);
}

/// For each joint, as much as its effort gives where the path ends: the arm is then at its work.
std::vector<float> acceleration_limits(const Robot& robot, const Reference& reference) {
  const Eigen::RowVectorXf last = reference.joints.bottomRows<1>();
  const std::vector<Pose> poses = link_poses(robot, last);
  std::vector<float> limits(robot.joints.size(), most_acceleration);
  for (const Actuator& servo : robot.actuators) {
    const float inertia = std::max(robot.joints[servo.joint].armature,
                                   static_cast<float>(carried_inertia(robot, poses, servo.joint)));
    limits[servo.joint] = std::min(most_acceleration, effort_share * servo.effort / inertia);
  }
  return limits;
}

/// Lengthens the time from each frame to the next to what the robot needs.
void pace(const Robot& robot, const Reference& reference, std::vector<float>& durations) {
  std::vector<int> arm_joints;
  for (const Hand& hand : robot.hands)
    std::ranges::copy(joints_above(robot, hand.palm), std::back_inserter(arm_joints));
  const int intervals = reference.frames() - 1;
  const Matrix steps = reference.joints.bottomRows(intervals) - reference.joints.topRows(intervals);

  for (int k = 0; k < intervals; ++k) {
    const bool gripping = reference.holding.row(k) != reference.holding.row(k + 1);
    durations[k] = std::max(durations[k], (gripping ? gripping_slowdown : 1) / demo_rate);
    for (int joint = 0; joint < steps.cols(); ++joint) {
      const float speed =
          (std::ranges::contains(arm_joints, joint) ? arm_speed_share : finger_speed_share) *
          robot.joints[joint].max_speed;
      durations[k] = std::max(durations[k], std::abs(steps(k, joint)) / speed);
    }
  }
  const std::vector<float> limits = acceleration_limits(robot, reference);
  for (int pass = 0; pass < pacing_passes; ++pass) {
    ease(durations);
    for (int frame = 0; frame <= intervals; ++frame) {
      float& before = durations[std::max(frame - 1, 0)];
      float& after = durations[std::min(frame, intervals - 1)];
      float excess = 1;
      for (const int joint : arm_joints) {
        const float change = (frame < intervals ? steps(frame, joint) / after : 0) -
                             (frame > 0 ? steps(frame - 1, joint) / before : 0);
        excess = std::max(excess, std::abs(change) / ((before + after) / 2) / limits[joint]);
      }
      const float stretch = std::pow(excess, stretch_power);
      before *= stretch;
      after *= stretch;
    }
  }
}

}  // namespace

Reference warp_time(const Robot& robot, const Reference& reference, std::vector<float> durations) {
  pace(robot, reference, durations);
  std::vector<std::pair<int, float>> samples;  // An interval, and the share of it.
  double start = 0;
  for (int k = 0; k < std::ssize(durations); start += durations[k++]) {
    for (double time = 0;
         (time = static_cast<double>(samples.size()) / demo_rate) < start + durations[k];)
      samples.emplace_back(k, (time - start) / durations[k]);
  }
  samples.emplace_back(reference.frames() - 2, 1);

  Reference warped{Matrix(samples.size(), reference.joints.cols()),
                   {},
                   Matrix(samples.size(), reference.holding.cols()),
                   reference.fixtures,
                   reference.quality};
  for (const auto& [k, share] : samples) {
    warped.joints.row(warped.frames()) =
        (1 - share) * reference.joints.row(k) + share * reference.joints.row(k + 1);
    warped.holding.row(warped.frames()) =
        reference.holding.row(k) +
        share * (reference.holding.row(k + 1) - reference.holding.row(k));
    warped.object.push_back(interpolate(reference.object[k], reference.object[k + 1], share));
  }
  warped.quality.slowdown =
      static_cast<float>(warped.frames() - 1) / static_cast<float>(durations.size());
  return warped;
}

}  // namespace deft::retargeting
