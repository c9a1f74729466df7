// Which of a robot's links collide with each other.
#include <fmt/format.h>

#include <deft/kinematics.hpp>
#include <set>

#include "model.hpp"

namespace deft::urdf_robot {
namespace {

/// Whether `second` hangs from `first` by so short a chain that it reaches back to it. No joint has
/// the leverage to part such links, so their contact force would grow without bound.
bool are_near_kin(const Model& model, const std::vector<Pose>& poses, int first, int second) {
  constexpr float least_lever = 0.015F;  // m
  const Robot& robot = model.robot;
  if (!model.descends(second, model.body_of(first))) return false;
  const float apart =
      distance_to(robot.links[first].shapes, poses[first].to_local(poses[second].position));
  return joints_above(robot, second).size() <= joints_above(robot, first).size() + 2 ||
         apart < model.envelopes.at(model.body_of(second)).radius + least_lever;
}

/// Whether one motor moves the two against each other. Their meeting could only jam it.
bool are_one_linkage(const Model& model, int first, int second) {
  std::vector<int> between;
  std::ranges::set_symmetric_difference(joints_above(model.robot, first),
                                        joints_above(model.robot, second),
                                        std::back_inserter(between));
  std::set<int> motors;
  for (const int joint : between) motors.insert(model.leader_of(joint));
  return motors.size() == 1;
}

float overlap_of(const Robot& robot, const std::vector<Pose>& poses, int first, int second) {
  float deepest = 0;
  for (const Shape& one : robot.links[first].shapes) {
    for (const Shape& other : robot.links[second].shapes)
      deepest = std::max(deepest, -gap(one.moved(poses[first]), other.moved(poses[second])));
  }
  return deepest;
}

}  // namespace

void list_collisions(Model& model) {
  constexpr float slight_overlap = 0.002F;  // m: a fit's error, to which a servo yields.
  Robot& robot = model.robot;
  const std::vector<Pose> poses = link_poses(robot, model.open_pose);
  const std::vector<Finger> fingers = robot.fingers();
  const auto is_pad = [&](int link) { return std::ranges::contains(fingers, link, &Finger::pad); };
  for (const auto& [first, second] : find_self_collisions(robot)) {
    if (are_near_kin(model, poses, first, second)) continue;
    if (are_one_linkage(model, first, second) && !(is_pad(first) && is_pad(second))) continue;
    if (overlap_of(robot, poses, first, second) <= slight_overlap) {
      robot.self_collisions.push_back({first, second});
    } else {
      model.repairs.push_back(
          fmt::format("links '{}' and '{}' overlap at rest, and will not collide",
                      robot.links[first].name, robot.links[second].name));
    }
  }
}

}  // namespace deft::urdf_robot
