#include <deft/mechanism.hpp>
#include <ranges>

namespace deft {
namespace {

void weld_links(const Robot& robot, Mechanism& mechanism) {
  for (const Link& link : robot.links) {
    const auto parent = link.parent < 0 ? Mechanism::Mount{} : mechanism.mounts[link.parent];
    Mechanism::Mount mount{parent.body, parent.pose * link.origin};
    if (link.joint >= 0) {
      mechanism.bodies.push_back({.parent = mount.body, .origin = mount.pose});
      mount = {link.joint};
    }
    if (mount.body >= 0) {
      Inertia& inertia = mechanism.bodies[mount.body].inertia;
      inertia = inertia + link.inertia.moved(mount.pose);
    }
    mechanism.mounts.push_back(mount);
  }
}

void reduce_joints(const Robot& robot, Mechanism& mechanism) {
  for (int joint = 0; joint < std::ssize(robot.joints); ++joint) {
    if (std::ranges::find(robot.couplings, joint, &Coupling::follower) != robot.couplings.end())
      continue;
    mechanism.bodies[joint].dof = static_cast<int>(mechanism.dofs.size());
    mechanism.dofs.push_back({.joint = joint});
  }
  for (const auto& [follower, leader, ratio, offset] : robot.couplings) {
    Mechanism::Body& body = mechanism.bodies[follower];
    body.dof = mechanism.bodies[leader].dof;
    body.ratio = ratio;
    body.offset = offset;
  }
  for (std::size_t index = 0; index < robot.joints.size(); ++index) {
    const Joint& joint = robot.joints[index];
    const Mechanism::Body& body = mechanism.bodies[index];
    Mechanism::Dof& dof = mechanism.dofs[body.dof];
    const auto [lower, upper] = std::minmax(
        {(joint.lower - body.offset) / body.ratio, (joint.upper - body.offset) / body.ratio});
    dof.lower = std::max(dof.lower, lower);
    dof.upper = std::min(dof.upper, upper);
    dof.max_speed = std::min(dof.max_speed, joint.max_speed / std::abs(body.ratio));
    dof.armature += square(body.ratio) * joint.armature;
    dof.damping += square(body.ratio) * joint.damping;
    dof.friction += std::abs(body.ratio) * joint.friction;
  }
  for (const auto [index, actuator] : std::views::enumerate(robot.actuators))
    mechanism.dofs[mechanism.bodies[actuator.joint].dof].actuator = index;
}

void pair_parts(const Scene& scene, Mechanism& mechanism) {
  for (const auto& [first, second] : scene.robot.self_collisions) {
    if (mechanism.mounts[first].body != mechanism.mounts[second].body) {
      mechanism.pairs.push_back({Part::of_link(first), Part::of_link(second)});
    }
  }
  for (int index = 0; index < std::ssize(scene.objects); ++index) {
    const bool fixed = scene.objects[index].fixed;
    for (int link = 0; link < std::ssize(scene.robot.links); ++link) {
      if (scene.robot.links[link].shapes.empty() || (fixed && mechanism.mounts[link].body < 0))
        continue;
      mechanism.pairs.push_back({Part::of_link(link), Part::of_object(index)});
    }
    for (int other = 0; other < std::ssize(scene.objects); ++other) {
      if (!fixed && (scene.objects[other].fixed || other < index)) {
        mechanism.pairs.push_back({Part::of_object(other), Part::of_object(index)});
      }
    }
  }
}

}  // namespace

Shape with_round_edges(const Shape& shape) {
  const float added =
      std::clamp(min_edge_radius - shape.radius, 0.F, shape.half_extents.minCoeff());
  return {shape.pose, shape.half_extents.array() - added, shape.radius + added};
}

const std::vector<Shape>& shapes_of(const Scene& scene, Part part) {
  return part.link >= 0 ? scene.robot.links[part.link].shapes : scene.objects[part.object].shapes;
}

float friction_of(const Scene& scene, const Dynamics& dynamics, Part part) {
  return part.link >= 0 ? scene.robot.links[part.link].friction * dynamics.robot_friction_scale
                        : dynamics.objects[part.object].friction;
}

Inertia inertia_of(const Object& object, const Dynamics::Body& body) {
  return {body.mass, object.inertia.center + body.center_offset,
          object.inertia.tensor * (body.mass / object.inertia.mass)};
}

DriveLaw<double> drive_law(const Mechanism::Dof& dof, std::span<const Actuator> actuators,
                           std::span<const float> targets, double position, double speed,
                           double step) {
  if (dof.actuator < 0) return {0, 0};
  const Actuator& actuator = actuators[dof.actuator];
  return drive_law<double>(actuator.kp, actuator.kd, actuator.effort,
                           targets[dof.actuator] - position, speed, step);
}

std::vector<Actuator> scaled_actuators(const Robot& robot, const Dynamics& dynamics) {
  std::vector<Actuator> actuators = robot.actuators;
  for (std::size_t index = 0; index < actuators.size(); ++index) {
    actuators[index].kp *= dynamics.kp_scales[index];
    actuators[index].kd *= dynamics.kd_scales[index];
  }
  return actuators;
}

Mechanism::Mechanism(const Scene& scene) {
  scene.validate();
  weld_links(scene.robot, *this);
  reduce_joints(scene.robot, *this);
  pair_parts(scene, *this);
}

}  // namespace deft
