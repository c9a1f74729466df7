// A URDF has no gains, so each joint gets those that make what it carries equally stiff.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>

#include "model.hpp"

namespace deft::urdf_robot {
namespace {

constexpr float least_lever = 0.07F;  // m
/// s^2: as in the Sharpa hand's geared motors, whose rotors outweigh their links.
constexpr float armature_per_kp = 5e-4F;

struct Load {
  float lever = 1;  ///< To the farthest thing that the joint moves; 1 if it slides.
  float inertia = 0;
};

Load load_on(const Model& model, const std::vector<Pose>& poses, int link) {
  const bool slides =
      model.robot.joints[model.robot.links[link].joint].type == JointType::prismatic;
  Load load{slides ? 1 : least_lever};
  for (int below = link; below < std::ssize(poses) && model.descends(below, link); ++below) {
    const Link& carried = model.robot.links[below];
    const Pose pose = poses[link].inverse() * poses[below];
    load.inertia +=
        carried.inertia.mass * (slides ? 1 : (pose * carried.inertia.center).squaredNorm());
    for (const Shape& shape : carried.shapes) {
      if (!slides)
        load.lever =
            std::max(load.lever, (pose * shape.pose.position).norm() + shape.bounding_radius());
    }
  }
  return load;
}

/// Some files give a joint so much friction or damping that its motor could hardly move it.
void free_up(Model& model, Joint& joint, const Actuator& servo) {
  if (joint.friction <= std::min(servo.effort / 4, servo.kp / 10) && joint.damping <= servo.kp / 5)
    return;
  joint.friction = joint.damping = 0;
  model.repairs.push_back(fmt::format(
      "joint '{}' has more friction or damping than its servo can overcome, and is given none",
      joint.name));
}

}  // namespace

void add_servos(Model& model, const Options& description) {
  Robot& robot = model.robot;
  const Options shared = description.section("servo");
  const float stiffness = shared.number("stiffness", 200, {1, 1e6});
  const float lag = shared.number("lag", 0.04, {0, 10});
  const Options overrides = description.section("joints");
  const std::vector<Pose> poses = link_poses(robot, model.open_pose());
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    const int index = robot.links[link].joint;
    if (index < 0) continue;
    Joint& joint = robot.joints[index];
    joint.rest =
        std::lerp(std::clamp(0.F, joint.lower, joint.upper), (joint.lower + joint.upper) / 2, 0.7F);
    const auto [lever, inertia] = load_on(model, poses, link);
    Actuator servo{index,      stiffness * square(lever), 0, model.efforts[index], joint.lower,
                   joint.upper};
    if (std::ranges::find(robot.couplings, index, &Coupling::follower) != robot.couplings.end()) {
      servo.effort = unlimited;
      free_up(model, joint, servo);
      continue;
    }
    const Options own = overrides.has(joint.name) ? overrides.section(joint.name) : Options();
    overrides.ignore(joint.name);
    const auto set = [&own](const char* key, float& value, float usual, Bounds bounds) {
      own.ignore(key);
      value = own.has(key) ? own.number(key, 0, bounds) : usual;
    };
    if (!(servo.effort > 0) && !own.has("effort")) {
      servo.effort = servo.kp / 2;
      model.repairs.push_back(fmt::format("joint '{}' has no effort limit, and is given {:.2g}",
                                          joint.name, servo.effort));
    }
    set("kp", servo.kp, servo.kp, {1e-6, 1e9});
    set("kd", servo.kd, std::max(lag * servo.kp, std::sqrt(servo.kp * inertia)), {0, 1e9});
    set("effort", servo.effort, servo.effort, {1e-6, 1e9});
    set("armature", joint.armature, armature_per_kp * servo.kp, {0, 1e9});
    set("max_speed", joint.max_speed, joint.max_speed, {1e-3, 1e9});
    // Actions are scaled to a servo's range, so it cannot be empty.
    constexpr float least_range = 1e-3F;
    servo.upper = joint.upper = std::max(joint.upper, joint.lower + least_range);
    free_up(model, joint, servo);
    robot.actuators.push_back(servo);
  }
}

}  // namespace deft::urdf_robot
