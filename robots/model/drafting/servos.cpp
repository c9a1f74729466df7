// A URDF has no gains. Each joint gets those that make the end of what it carries stiff enough to
// grip, or, where that is more, quick enough to follow a motion with the inertia that it carries.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>

#include "model.hpp"

namespace deft::urdf_robot {
namespace {

constexpr float least_lever = 0.07F;  // m
/// s^2: as in the Sharpa hand's geared motors, whose rotors outweigh their links.
constexpr float armature_per_kp = 5e-4F;

// An arm must also move a hand and what it holds, whether or not the file has them.
constexpr float arm_payload = 2;          // kg
constexpr float least_arm_lever = 0.25F;  // m, from the last joint to the payload.

struct Load {
  float lever = 1;    ///< To the farthest thing that the joint moves; 1 if it slides.
  float inertia = 0;  ///< About the joint's axis; the mass if it slides.
};

Load load_on(const Model& model, const std::vector<Pose>& poses, int link) {
  const Joint& joint = model.robot.joints[model.robot.links[link].joint];
  const bool slides = joint.type == JointType::prismatic;
  Load load{slides ? 1 : least_lever};
  for (int below = link; below < std::ssize(model.geometry) && model.descends(below, link);
       ++below) {
    const Pose pose = poses[link].inverse() * poses[below];
    const auto [mass, center, tensor] = model.robot.links[below].inertia.moved(pose);
    load.inertia += slides ? mass
                           : joint.axis.dot(tensor * joint.axis) +
                                 mass * joint.axis.cross(center).squaredNorm();
    if (const auto found = model.envelopes.find(below); !slides && found != model.envelopes.end()) {
      const Shape& shape = found->second;
      load.lever =
          std::max(load.lever, (pose * shape.pose.position).norm() + shape.bounding_radius());
    }
  }
  return load;
}

/// The most that an arm's joint carries in any pose, with its payload.
float arm_inertia(const Model& model, int link) {
  constexpr int sampled_poses = 64;
  Random random;
  float most = 0;
  for (int sample = 0; sample < sampled_poses; ++sample) {
    const auto [lever, inertia] =
        load_on(model, link_poses(model.robot, random_joint_positions(model.robot, random)), link);
    most = std::max(most, inertia + arm_payload * square(std::max(lever, least_arm_lever)));
  }
  return most;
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
  const float quickness = 2 * pi * shared.number("frequency", 4, {0, 1e3});  // rad/s
  const std::vector<int> arm = model.arm_joints();
  const Options overrides = description.section("joints");
  const std::vector<Pose> poses = link_poses(robot, model.open_pose);
  const std::vector<float> rest = model.towards_middle(model.open_pose, 0.7F);
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    const int index = robot.links[link].joint;
    if (index < 0) continue;
    Joint& joint = robot.joints[index];
    joint.rest = rest[index];
    auto [lever, inertia] = load_on(model, poses, link);
    const bool of_arm = std::ranges::contains(arm, index);
    if (of_arm) inertia = arm_inertia(model, link);
    const float kp = std::max(stiffness * square(lever), square(quickness) * inertia);
    Actuator servo{index, kp, 0, model.efforts[index], joint.lower, joint.upper};
    if (model.leader_of(index) != index) {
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
    const float damping_ratio = of_arm ? 1 : 0.5F;  // An arm must not overshoot.
    set("kd", servo.kd, std::max(lag * servo.kp, 2 * damping_ratio * std::sqrt(servo.kp * inertia)),
        {0, 1e9});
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
