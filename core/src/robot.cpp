#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/robot.hpp>
#include <ranges>
#include <set>

namespace deft {

void Hand::shift_links(int offset) {
  palm += offset;
  for (Finger& finger : fingers) {
    finger.tip += offset;
    finger.pad += offset;
    for (Keypoint& keypoint : finger.keypoints) keypoint.link += offset;
  }
}

int Robot::add(Link link) {
  links.push_back(std::move(link));
  return static_cast<int>(links.size()) - 1;
}

int Robot::add(Link link, Joint joint) {
  link.joint = static_cast<int>(joints.size());
  joints.push_back(std::move(joint));
  return add(std::move(link));
}

void Robot::drive(std::string_view joint_name, float kp, float kd, float effort) {
  const int index = joint(joint_name);
  actuators.push_back({index, kp, kd, effort, joints[index].lower, joints[index].upper});
}

void Robot::attach(const Robot& other, int parent, const Pose& mount, const std::string& prefix) {
  const int link_base = static_cast<int>(links.size());
  const int joint_base = static_cast<int>(joints.size());
  for (Link link : other.links) {
    link.name.insert(0, prefix);
    if (link.parent < 0) link.origin = mount * link.origin;
    link.parent = link.parent < 0 ? parent : link.parent + link_base;
    if (link.joint >= 0) link.joint += joint_base;
    links.push_back(std::move(link));
  }
  for (const Joint& joint : other.joints) joints.emplace_back(joint).name.insert(0, prefix);
  for (const Actuator& actuator : other.actuators)
    actuators.emplace_back(actuator).joint += joint_base;
  for (const auto& [follower, leader, ratio, offset] : other.couplings) {
    couplings.push_back({follower + joint_base, leader + joint_base, ratio, offset});
  }
  for (Hand hand : other.hands) {
    hand.shift_links(link_base);
    for (Finger& finger : hand.fingers) finger.name.insert(0, prefix);
    hands.push_back(std::move(hand));
  }
  for (const auto& [first, second] : other.self_collisions) {
    self_collisions.push_back({first + link_base, second + link_base});
  }
}

void Robot::place(const Pose& frame) {
  for (Link& link : links) {
    if (link.parent < 0) link.origin = frame * link.origin;
  }
}

int Robot::link(std::string_view link_name) const {
  return index_of("link", link_name, names_of(links));
}

int Robot::joint(std::string_view joint_name) const {
  return index_of("joint", joint_name, names_of(joints));
}

std::vector<Finger> Robot::fingers() const {
  std::vector<Finger> all;
  for (const Hand& hand : hands) all.insert(all.end(), hand.fingers.begin(), hand.fingers.end());
  return all;
}

float Robot::mass() const {
  float total = 0;
  for (const Link& link : links) total += link.inertia.mass;
  return total;
}

void Robot::validate() const {
  const auto require = [this](bool holds, const std::string& part, const char* rule) {
    if (!holds) throw InputError(fmt::format("robot '{}': {}: {}", name, part, rule));
  };
  const auto is_link = [this](int index) { return index >= 0 && index < std::ssize(links); };
  const auto is_joint = [this](int index) { return index >= 0 && index < std::ssize(joints); };

  std::set<std::string> seen;
  int next_joint = 0;
  for (const auto [index, link] : std::views::enumerate(links)) {
    const std::string part = "link " + link.name;
    require(seen.insert(part).second, part, "the name is used twice");
    require(link.parent >= -1 && link.parent < index, part, "its parent must come before it");
    require(link.inertia.mass >= 0 && link.inertia.tensor.allFinite(), part,
            "its mass is not valid");
    if (link.joint >= 0) require(link.joint == next_joint++, part, "joints must be in link order");
  }
  require(next_joint == std::ssize(joints), "joints", "each must move one link");
  for (const Joint& joint : joints) {
    const std::string part = "joint " + joint.name;
    require(seen.insert(part).second, part, "the name is used twice");
    require(std::abs(joint.axis.norm() - 1) < 1e-4F, part, "its axis must have unit length");
    require(joint.lower <= joint.upper, part, "its lower limit is above its upper one");
  }
  std::set<int> bound;
  for (const Coupling& coupling : couplings) {
    require(is_joint(coupling.follower) && is_joint(coupling.leader), "a coupling",
            "no such joint");
    require(bound.insert(coupling.follower).second && coupling.ratio != 0,
            "joint " + joints[coupling.follower].name, "it needs one leader and a non-zero ratio");
  }
  for (const Coupling& coupling : couplings) {
    require(!bound.contains(coupling.leader), "joint " + joints[coupling.leader].name,
            "a leader cannot follow another joint");
  }
  for (const Actuator& actuator : actuators) {
    require(is_joint(actuator.joint), "an actuator", "no such joint");
    const std::string part = "joint " + joints[actuator.joint].name;
    require(bound.insert(actuator.joint).second, part, "it is driven twice, or driven and coupled");
    require(actuator.kp >= 0 && actuator.kd >= 0 && actuator.effort > 0, part,
            "its gains must not be negative, and its effort must be positive");
  }
  for (const Finger& finger : fingers()) {
    require(is_link(finger.tip) && is_link(finger.pad), "finger " + finger.name, "no such link");
  }
  for (const auto& [first, second] : self_collisions) {
    require(is_link(first) && is_link(second), "a self-collision pair", "no such link");
  }
}

}  // namespace deft
