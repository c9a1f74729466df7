// Which robots can work in the cell, and how they are taken apart into limbs.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/workcell.hpp>

#include "mounting.hpp"

namespace deft::workcell {

namespace {

Limb limb_of(const Robot& whole, Hand hand) {
  int root = hand.palm;
  while (whole.links[root].parent >= 0) root = whole.links[root].parent;
  Limb limb{{}, root, joints_above(whole, hand.palm).front()};
  Robot& robot = limb.robot;
  robot.name = whole.name;
  for (Link link : std::span(whole.links).subspan(root)) {
    if (link.parent < root && !robot.links.empty()) break;
    if (link.parent >= 0) link.parent -= root;
    if (link.joint < 0) {
      robot.add(link);
      continue;
    }
    const Joint& joint = whole.joints[link.joint];
    const auto coupling = std::ranges::find(whole.couplings, link.joint, &Coupling::follower);
    const bool follows = coupling != whole.couplings.end();
    const auto servo = std::ranges::find(whole.actuators, follows ? coupling->leader : link.joint,
                                         &Actuator::joint);
    if (servo == whole.actuators.end())
      throw InputError(
          fmt::format("robot '{}': joint '{}' has no actuator", whole.name, joint.name));
    limb.servos.push_back(follows ? -1 : static_cast<int>(servo - whole.actuators.begin()));
    Actuator& own = robot.actuators.emplace_back(*servo);
    own.joint = link.joint - limb.first_joint;
    robot.add(link, joint);
    if (!follows) continue;
    own.lower = joint.lower;
    own.upper = joint.upper;
    robot.couplings.push_back(
        {own.joint, coupling->leader - limb.first_joint, coupling->ratio, coupling->offset});
  }
  for (const auto& [first, second] : whole.self_collisions) {
    if (std::min(first, second) >= root && std::max(first, second) < root + std::ssize(robot.links))
      robot.self_collisions.push_back({first - root, second - root});
  }
  hand.shift_links(-root);
  robot.hands = {hand};
  return limb;
}

std::string default_robot(const Demo& demo) {
  if (demo.hand_count() == 2) return "fr3_sharpa_bimanual";
  return demo.left ? "fr3_sharpa_left" : "fr3_sharpa";
}

/// Whether exactly one of the robot's hands is on the side of the demo's first.
bool has_side(const Robot& robot, const Demo& demo) {
  return std::ranges::count(robot.hands, demo.left, &Hand::left) == 1;
}

/// Why the robot cannot follow a demo; empty if it can.
std::string unfitness(const Robot& robot, const Demo& demo) {
  if (std::ssize(robot.hands) != demo.hand_count() || !has_side(robot, demo)) {
    const char* side = demo.left ? "left" : "right";
    return fmt::format("the demo is {}-handed; leave out the robot, or use {}",
                       demo.hand_count() == 2 ? "two" : side, default_robot(demo));
  }
  return flaw_in_limbs(robot);
}

}  // namespace

std::string flaw_in_limbs(const Robot& robot) {
  for (const Hand& hand : robot.hands) {
    const std::vector<int> arm = joints_above(robot, hand.palm);
    if (arm.size() < least_arm_joints) return "that needs each hand on an arm of at least 6 joints";
    if (hand.fingers.size() < 2 || hand.fingers.size() > human_fingers ||
        std::ranges::any_of(hand.fingers,
                            [](const Finger& finger) { return finger.keypoints.empty(); }))
      return "that needs 2 to 5 fingers, each with keypoints";
    if (arm.back() - arm.front() + 1 != std::ssize(arm))
      return "that needs the arm's joints to come first";
  }
  std::size_t joints = 0;
  for (const Limb& limb : limbs_of(robot, false)) joints += limb.robot.joints.size();
  return joints == robot.joints.size()
             ? ""
             : "that needs each arm to stand by itself, with nothing else that moves";
}

std::vector<Limb> limbs_of(const Robot& robot, bool left_first) {
  std::vector<Limb> limbs;
  for (int fingers = 0; const Hand& hand : robot.hands) {
    limbs.emplace_back(limb_of(robot, hand)).first_finger = fingers;
    fingers += static_cast<int>(hand.fingers.size());
  }
  std::ranges::stable_partition(
      limbs, [=](const Limb& limb) { return limb.robot.hands[0].left == left_first; });
  return limbs;
}

std::shared_ptr<const Workcell> Workcells::make(const Demo& demo) {
  const std::string stock = name_ == "auto" ? default_robot(demo) : name_;
  if (!made_.contains(stock))
    made_[stock] = std::make_shared<Workcell>(make_workcell(catalog_, name_, options_, stock));
  return made_[stock];
}

std::shared_ptr<const Workcell> Workcells::for_demo(const Demo& demo) {
  std::shared_ptr<const Workcell> cell = make(demo);
  if (const std::string cause = unfitness(cell->robot, demo); !cause.empty())
    throw InputError(
        fmt::format("{}: robot '{}' cannot follow it: {}", demo.source.string(), name_, cause));
  return cell;
}

std::vector<Demo> Workcells::load_demos(const std::vector<Path>& files, const Progress& progress,
                                        const std::function<void(const Demo&)>& check) {
  return deft::load_demos(catalog_, files, progress, [&](const Demo& demo) {
    if (check) check(demo);
    Demo other_side = demo;
    other_side.left = !demo.left;
    const Robot& robot = make(demo)->robot;
    const bool mirror = demo.hand_count() == 1 && robot.hands.size() == 1 && !has_side(robot, demo);
    for_demo(mirror ? other_side : demo);
    return mirror;
  });
}

}  // namespace deft::workcell
