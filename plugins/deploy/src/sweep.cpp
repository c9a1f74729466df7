// The motion that an arm is calibrated with.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/split.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/calibration.hpp>
#include <deft/services/clearance.hpp>
#include <optional>

#include "arm_rig.hpp"

namespace deft {
namespace {

constexpr float widest_amplitude = 0.3F;  // rad
constexpr float frequency = 0.2F;         // Hz
constexpr int steps_each = 300;           // Two cycles.
/// Each joint's sine fades in and out over this time, s. A bare one starts at over 10 rad/s^2.
constexpr float fade = 0.2F;
constexpr float limit_room = 0.1F;  // rad from a joint's limit, as on Dex-X's arm.

/// A joint with little range, such as a hand's own wrist, gets a smaller swing.
float amplitude_of(const Joint& joint) {
  return std::min(widest_amplitude, (joint.upper - joint.lower) / 8);
}

/// Why a sweep about the arm's `center` is unsafe; empty if it is safe.
std::string hazard(const ArmRig& rig, const Clearance& clearance,
                   const std::vector<float>& center) {
  std::vector<float> pose;
  pose.reserve(rig.robot.actuators.size());
  for (const Actuator& servo : rig.robot.actuators)
    pose.push_back(rig.robot.joints[servo.joint].rest);
  for (int column = 0; column < rig.size(); ++column) {
    const Joint& joint = rig.joint(column);
    const float reach = amplitude_of(joint) + limit_room;
    if (!(center[column] - reach >= joint.lower && center[column] + reach <= joint.upper))
      return fmt::format("joint '{}' would come too near to its limit", joint.name);
    pose[rig.servos[column]] = center[column];
  }
  for (int column = 0; column < rig.size(); ++column) {
    std::vector<float> from = pose;
    std::vector<float> to = pose;
    from[rig.servos[column]] -= amplitude_of(rig.joint(column));
    to[rig.servos[column]] += amplitude_of(rig.joint(column));
    if (std::string cause = clearance.along(from, to); !cause.empty()) return cause;
  }
  return "";
}

/// Tries poses ever further from `center`, in tenths of a radian.
std::optional<std::vector<float>> find_safe_center(const ArmRig& rig, const Clearance& clearance,
                                                   const std::vector<float>& center) {
  constexpr int trials = 1000;
  Random random;
  for (int trial = 1; trial <= trials; ++trial) {
    const float spread = pi * static_cast<float>(trial) / trials;
    std::vector<float> tried = center;
    for (float& position : tried)
      position = std::round(10 * (position + random.uniform(-spread, spread))) / 10 + 0.F;
    if (hazard(rig, clearance, tried).empty()) return tried;
  }
  return std::nullopt;
}

void require_safe(const ArmRig& rig, const std::vector<float>& center) {
  const Clearance clearance(rig.robot, rig.table_height);
  const std::string cause = hazard(rig, clearance, center);
  if (cause.empty()) return;
  const auto safe = find_safe_center(rig, clearance, center);
  throw InputError(fmt::format(
      "robot '{}': in a sweep about {:.3g}, {}; {}", rig.robot.name, fmt::join(center, ","), cause,
      safe ? fmt::format("give another pose, such as --about={:.1f}", fmt::join(*safe, ","))
           : "no safe pose was found"));
}

/// Whether a file holds only targets, as many as a sweep has, and ends where it began.
bool is_sweep(std::string_view bytes) {
  const std::string_view heading = bytes.substr(0, bytes.find('\n'));
  std::vector<std::string> names;
  boost::split(names, heading, [](char letter) { return letter == ','; });
  const auto joints = std::ranges::count_if(
      names, [](const std::string& name) { return name.ends_with("_target"); });
  if (names.front() != "time_s" || joints == 0 || joints + 1 != std::ssize(names) ||
      std::ranges::count(bytes, '\n') != 2 + steps_each * joints)
    return false;
  constexpr std::string_view first_time = "\n0.000000";
  bytes.remove_prefix(heading.size());
  if (!bytes.starts_with(first_time)) return false;
  bytes.remove_prefix(first_time.size());
  return bytes.ends_with(bytes.substr(0, bytes.find('\n') + 1));
}

}  // namespace

Json write_sweep(const Catalog& catalog, const std::string& robot, const Path& out,
                 const std::vector<float>& about, const std::vector<std::string>& settings) {
  check_output(out, {".csv"}, is_sweep);
  const ArmRig rig(catalog, robot, settings);
  std::vector<float> center = about;
  for (int column = 0; about.empty() && column < rig.size(); ++column)
    center.push_back(rig.joint(column).rest);
  if (std::ssize(center) != rig.size()) {
    throw InputError(fmt::format("robot '{}' has {} arm joints, but --about has {} positions",
                                 rig.robot.name, rig.size(), center.size()));
  }
  require_safe(rig, center);

  std::string text = "time_s";
  for (int column = 0; column < rig.size(); ++column)
    text += "," + rig.joint(column).name + "_target";
  for (int step = 0; step <= steps_each * rig.size(); ++step) {
    const float time = static_cast<float>(step % steps_each) / demo_rate;
    const float swing = std::sin(2 * pi * frequency * time) *
                        ramp(std::min(time, steps_each / demo_rate - time), 0, fade);
    text += fmt::format("\n{:.6f}", step / static_cast<double>(demo_rate));
    for (int column = 0; column < rig.size(); ++column) {
      const float amplitude = step / steps_each == column ? amplitude_of(rig.joint(column)) : 0;
      text += fmt::format(",{:.6f}", center[column] + amplitude * swing);
    }
  }
  write_file(out, text + "\n");
  return {{"out", out.string()},
          {"seconds", static_cast<float>(steps_each * rig.size()) / demo_rate},
          {"about", fmt::format("{:.4g}", fmt::join(center, ","))}};
}

}  // namespace deft
