#include <fmt/format.h>

#include <deft/services/arm.hpp>
#include <deft/services/calibration.hpp>
#include <deft/services/number_table.hpp>
#include <deft/threads.hpp>
#include <nlohmann/json.hpp>

#include "arm_rig.hpp"
#include "target_timing.hpp"

namespace deft {
namespace {

constexpr double least_travel = 0.05;  // rad; a joint that moves less is not fitted.
constexpr double widest_factor = 5;    // On the damping, either way.
/// An unusual timing must cut the squared error by this factor. Timing and damping are so alike in
/// their effect that a smaller gain may come from what the model lacks.
constexpr double evidence_for_unusual = 3;
/// One that cuts it by this leaves a doubt, which matters if it changes a damping by the share
/// below.
constexpr double evidence_for_doubt = 1.25;
constexpr double tolerated_doubt = 0.05;

using Series = Eigen::ArrayXd;

/// A joint whose target moves.
struct SweptJoint {
  int column = 0;
  Series targets, positions;
  ServoModel model{};
};

struct SweepLog {
  Series times;
  std::vector<SweptJoint> joints{};

  [[nodiscard]] JointLog of(const SweptJoint& joint, const TargetTiming& timing) const {
    return {times, joint.positions, held_targets(timing, joint.targets)};
  }
};

Series read_series(const NumberTable& table, const std::string& heading) {
  const std::vector<double> values = table.column(heading);
  return Eigen::Map<const Series>(values.data(), std::ssize(values));
}

double travel(const Series& series) { return series.maxCoeff() - series.minCoeff(); }

Series read_times(const NumberTable& table, const Path& file) {
  constexpr double shortest = 2;  // s
  constexpr double longest = 1800;
  constexpr double widest_gap = 0.25;  // 5 Hz, with room for jitter.
  Series times = read_series(table, "time_s");
  for (Eigen::Index row = 1; row < times.size(); ++row) {
    if (times[row] <= times[row - 1] || times[row] > times[row - 1] + widest_gap)
      table.fail(row, fmt::format("time_s must rise, by at most {} s a line", widest_gap));
  }
  const double seconds = times.size() == 0 ? 0 : travel(times);
  if (seconds < shortest || seconds > longest)
    throw InputError(
        fmt::format("{}: it lasts {:.1f} s, outside 2 to 1,800", file.string(), seconds));
  return times;
}

Series read_angles(const NumberTable& table, const Joint& joint, const char* ending) {
  constexpr double most_overshoot = 0.1;
  Series angles = read_series(table, joint.name + ending);
  for (Eigen::Index row = 0; row < angles.size(); ++row) {
    if (angles[row] < joint.lower - most_overshoot || angles[row] > joint.upper + most_overshoot)
      table.fail(
          row, fmt::format("{}{} is outside the joint's limits; give radians", joint.name, ending));
  }
  return angles;
}

SweepLog read_log(const ArmRig& rig, const Path& file) {
  const NumberTable table(file);
  SweepLog log{read_times(table, file)};
  std::vector<float> mean_pose(rig.robot.joints.size());
  std::ranges::transform(rig.robot.joints, mean_pose.begin(), &Joint::rest);
  for (int column = 0; column < rig.size(); ++column) {
    SweptJoint joint{column, read_angles(table, rig.joint(column), "_target"),
                     read_angles(table, rig.joint(column), "_position")};
    mean_pose[rig.servo(column).joint] = static_cast<float>(joint.positions.mean());
    if (travel(joint.targets) >= least_travel) log.joints.push_back(std::move(joint));
  }
  if (log.joints.empty())
    throw InputError(
        fmt::format("{}: no joint's target moves {} rad", file.string(), least_travel));
  const std::vector<Pose> poses = link_poses(rig.robot, mean_pose);
  for (SweptJoint& swept : log.joints) {
    const Actuator& servo = rig.servo(swept.column);
    const Joint& joint = rig.joint(swept.column);
    swept.model = {servo.kp,      servo.kd,
                   servo.effort,  joint.armature + carried_inertia(rig.robot, poses, servo.joint),
                   joint.damping, joint.friction};
  }
  return log;
}

struct Explanation {
  TargetTiming timing;
  std::vector<double> dampings{};
  double cost = 0;
};

/// The joints share their timing, and barely affect each other.
Explanation explain(const SweepLog& log, const Path& file) {
  std::vector<Explanation> all;
  for (TargetTiming& timing : possible_timings(log.times)) all.push_back({std::move(timing)});
  parallel_for(static_cast<int>(all.size()), [&](int index) {
    Explanation& one = all[index];
    for (const SweptJoint& joint : log.joints) {
      const ServoFit fit = fit_damping(joint.model, log.of(joint, one.timing), 1.1 * widest_factor);
      one.dampings.push_back(fit.kd);
      one.cost += fit.squared_error;
    }
  });
  const Explanation& closest = *std::ranges::min_element(all, {}, &Explanation::cost);
  const Explanation& best = *std::ranges::min_element(all, {}, [](const Explanation& one) {
    return one.cost * (one.timing.usual ? 1 : evidence_for_unusual);
  });
  const bool agree = std::ranges::equal(
      best.dampings, closest.dampings,
      [](double one, double other) { return std::abs(other - one) < tolerated_doubt * one; });
  if (!agree && best.cost > evidence_for_doubt * closest.cost) {
    throw InputError(fmt::format(
        "{}: it does not show when the targets were sent, and the first joint's damping could be "
        "{:.3g} or {:.3g}; log at 100 Hz or more",
        file.string(), best.dampings[0], closest.dampings[0]));
  }
  return best;
}

/// The lag is the shift in time that best explains the difference; positive if the model is late.
Json agreement(const ServoModel& model, const JointLog& log) {
  Series simulated = replay(model, log);
  const double error = std::sqrt((simulated - log.positions).square().mean());
  simulated -= simulated.mean();
  const Series measured = log.positions - log.positions.mean();
  const Eigen::Index inner = measured.size() - 2;
  const Series speed = (simulated.tail(inner) - simulated.head(inner)) /
                       (log.times.tail(inner) - log.times.head(inner));
  return {{"correlation", (simulated * measured).sum() /
                              std::sqrt(simulated.square().sum() * measured.square().sum())},
          {"lag_ms",
           1000 * ((measured - simulated).segment(1, inner) * speed).sum() / speed.square().sum()},
          {"error_rad", error}};
}

}  // namespace

Json calibrate_arm(const Catalog& catalog, const std::string& robot, const Path& log,
                   const std::vector<std::string>& settings) {
  const ArmRig rig(catalog, robot, settings);
  const SweepLog logged = read_log(rig, log);
  const Explanation best = explain(logged, log);
  Json joints = Json::object();
  Json damping = Json::object();
  for (std::size_t index = 0; index < logged.joints.size(); ++index) {
    const SweptJoint& joint = logged.joints[index];
    const std::string& name = rig.joint(joint.column).name;
    ServoModel fitted = joint.model;
    fitted.kd = best.dampings[index];
    const double factor = fitted.kd / joint.model.kd;
    if (travel(joint.positions) < least_travel / 2 ||
        !(std::max(factor, 1 / factor) <= widest_factor)) {
      throw InputError(
          fmt::format("{}: no damping within a factor of {} explains {}; check its columns",
                      log.string(), widest_factor, name));
    }
    const JointLog motion = logged.of(joint, best.timing);
    damping[name] = std::round(100 * fitted.kd) / 100;
    joints[name] = {{"damping", damping[name]},
                    {"factor", factor},
                    {"before", agreement(joint.model, motion)},
                    {"after", agreement(fitted, motion)}};
  }
  return {{"robot", robot == "auto" ? rig.robot.name : robot},
          {"joints", joints},
          {"set", "damping=" + damping.dump()}};
}

}  // namespace deft
