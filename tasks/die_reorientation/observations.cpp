#include "observations.hpp"

#include <ranges>

namespace deft::die {
namespace {

constexpr float joint_speed_scale = 0.2F;
constexpr float load_scale = 0.1F;

const std::vector<Finger>& fingers(const View& view) { return view.robot.hands[0].fingers; }

/// Records a vector for each fingertip.
template <class Function>
void put_tips(const View& view, Recorder& out, std::string_view name, Function value_of) {
  auto values = out.vectors(name, fingers(view).size());
  for (const auto [column, finger] : std::views::enumerate(fingers(view)))
    values.col(column) = value_of(view.state.links[finger.tip]);
}

void put_targets(const View& view, Recorder& out) {
  std::ranges::transform(view.robot.actuators, view.targets,
                         out.field("targets", view.targets.size()).begin(), &Actuator::to_unit);
}

void put_die_motion(const View& view, Recorder& out) {
  const BodyState& die = view.state.objects[0];
  out.put("die_offset", Vec3(die.pose.position - rest_point()));
  out.put("die_velocity", die.velocity);
  out.put("die_angular_velocity", die.angular_velocity);
}

void put_hold_and_loads(const View& view, Recorder& out) {
  out.put("hold_progress", static_cast<float>(view.command.held) / hold_steps);
  for (const auto [finger, load] :
       std::views::enumerate(out.field("fingertip_loads", fingers(view).size())))
    load = std::min(1.F, load_scale * Vec3(&view.forces[3 * finger]).norm());
}

}  // namespace

void observe_paper(const View& view, Recorder& out) {
  const State& state = view.state;
  const BodyState& die = state.objects[0];
  const Mat3 axes = die.pose.orientation.toRotationMatrix();
  std::ranges::transform(view.robot.joints, state.joint_positions,
                         out.field("joint_positions", view.robot.joints.size()).begin(),
                         [](const Joint& joint, float position) {
                           return 2 * (position - joint.lower) / (joint.upper - joint.lower) - 1;
                         });
  out.put("joint_velocities", state.joint_velocities, joint_speed_scale);
  put_targets(view, out);
  put_tips(view, out, "fingertip_positions",
           [&](const BodyState& tip) { return die.pose.to_local(tip.pose.position); });
  put_tips(view, out, "fingertip_velocities", [&](const BodyState& tip) {
    return Vec3(axes.transpose() * (tip.velocity - die.velocity));
  });
  put_die_motion(view, out);
  out.put_axes("die_orientation", axes);
  out.put("commanded_normal", view.command.normal);
  out.put("alignment", view.command.normal.z());
  out.put("axis_error", view.command.normal.cross(Vec3::UnitZ()));
  put_hold_and_loads(view, out);
}

void observe_paper_privileged(const View& view, Recorder& out) {
  const State& state = view.state;
  const std::size_t count = fingers(view).size();
  auto wrenches = out.vectors("fingertip_wrenches", 2 * count);
  for (Eigen::Index finger = 0; finger < std::ssize(fingers(view)); ++finger) {
    wrenches.col(2 * finger) = Vec3(&view.forces[3 * finger]);
    wrenches.col(2 * finger + 1) = Vec3(&view.torques[3 * finger]);
  }
  auto twists = out.vectors("fingertip_twists", 2 * count);
  for (int column = 0; const Finger& finger : fingers(view)) {
    twists.col(column++) = state.links[finger.tip].velocity;
    twists.col(column++) = state.links[finger.tip].angular_velocity;
  }
  const BodyState& die = state.objects[0];
  out.put("die_position", die.pose.position);
  out.put("die_quaternion", die.pose.orientation);
  out.put("die_world_velocity", die.velocity);
  out.put("die_world_angular_velocity", die.angular_velocity);
  out.put("raw_joint_positions", state.joint_positions);
  out.put("raw_joint_velocities", state.joint_velocities);
}

void observe_symmetric(const View& view, Recorder& out) {
  const State& state = view.state;
  const BodyState& die = state.objects[0];
  const std::vector<Actuator>& actuators = view.robot.actuators;
  std::ranges::transform(
      actuators, out.field("joint_positions", actuators.size()).begin(),
      [&](const Actuator& actuator) { return state.joint_positions[actuator.joint]; });
  std::ranges::transform(actuators, view.targets,
                         out.field("target_errors", actuators.size()).begin(),
                         [&](const Actuator& actuator, float target) {
                           return target - state.joint_positions[actuator.joint];
                         });
  put_die_motion(view, out);

  const Mat3 axes = die.pose.orientation.toRotationMatrix();
  out.put("die_orientation", Quat(nearest_equivalent(axes)));
  // The nearest orientation jumps as the die turns. These fourth moments of its axes do not.
  const Eigen::Array3f x = axes.row(0);
  const Eigen::Array3f y = axes.row(1);
  const Eigen::Array3f z = axes.row(2);
  out.put(
      "die_moments",
      std::array{x.square().square().sum(), y.square().square().sum(), z.square().square().sum(),
                 (x.cube() * y).sum(), (x.cube() * z).sum(), (y.cube() * x).sum(),
                 (y.cube() * z).sum(), (z.cube() * x).sum(), (z.cube() * y).sum()});
  out.put("commanded_normal", view.command.normal);
  out.put("angle_error", view.command.angle);
  out.put("spin", std::log1p(die.angular_velocity.norm()));

  put_tips(view, out, "fingertip_offsets",
           [&](const BodyState& tip) { return Vec3(tip.pose.position - die.pose.position); });
  put_tips(view, out, "fingertip_clearances", [&](const BodyState& tip) {
    const Vec3 local = axes.transpose() * (tip.pose.position - die.pose.position);
    return Vec3(axes * (local - local.cwiseMax(-side / 2).cwiseMin(side / 2)));
  });
  out.put("hold_progress", static_cast<float>(view.command.held) / hold_steps);
}

}  // namespace deft::die
