#include "mounting.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <ranges>

namespace deft::workcell {
namespace {

/// A frame this near to a surface, m, marks it. Fitted shapes and adapters are no truer.
constexpr float on_surface = 0.02F;

std::vector<Pose> zero_poses(const Robot& robot) {
  return link_poses(robot, std::vector<float>(robot.joints.size()));
}

bool descends(const Robot& robot, int link, int ancestor) {
  while (link > ancestor) link = robot.links[link].parent;
  return link == ancestor;
}

/// The first link of the rigid body that `link` is part of.
int body_of(const Robot& robot, int link) {
  while (robot.links[link].joint < 0 && robot.links[link].parent >= 0)
    link = robot.links[link].parent;
  return link;
}

/// Of the shapes of a rigid body, in the frame `seen_from`.
Eigen::AlignedBox3f bounds_of(const Robot& robot, int body, const Pose& seen_from) {
  const std::vector<Pose> poses = zero_poses(robot);
  Eigen::AlignedBox3f bounds;
  for (int link = body; link < std::ssize(robot.links); ++link) {
    if (body_of(robot, link) != body) continue;
    for (const Shape& shape : robot.links[link].shapes) {
      for (const Vec3& corner : shape.moved(seen_from.inverse() * poses[link]).corners()) {
        bounds.extend(corner + Vec3::Constant(shape.radius));
        bounds.extend(corner - Vec3::Constant(shape.radius));
      }
    }
  }
  return bounds;
}

/// The links that are `kept`, with all that concerns only them. One that loses its parent becomes a
/// root, and loses its joint.
Robot part_of(const Robot& whole, const std::vector<bool>& kept) {
  Robot part;
  part.name = whole.name;
  part.feels_gravity = whole.feels_gravity;
  std::vector<int> links(whole.links.size(), -1);
  std::vector<int> joints(whole.joints.size(), -1);
  for (std::size_t index = 0; index < links.size(); ++index) {
    if (!kept[index]) continue;
    Link link = whole.links[index];
    if (link.parent >= 0 && !kept[link.parent]) {
      link.origin = {};
      link.joint = -1;
    }
    if (link.parent >= 0) link.parent = links[link.parent];
    if (link.joint >= 0) joints[link.joint] = static_cast<int>(part.joints.size());
    links[index] = link.joint < 0 ? part.add(link) : part.add(link, whole.joints[link.joint]);
  }
  for (const Actuator& servo : whole.actuators) {
    if (joints[servo.joint] >= 0) part.actuators.emplace_back(servo).joint = joints[servo.joint];
  }
  for (const auto& [follower, leader, ratio, offset] : whole.couplings) {
    if (joints[follower] >= 0 && joints[leader] >= 0)
      part.couplings.push_back({joints[follower], joints[leader], ratio, offset});
  }
  for (const auto& [first, second] : whole.self_collisions) {
    if (kept[first] && kept[second]) part.self_collisions.push_back({links[first], links[second]});
  }
  for (Hand hand : whole.hands) {
    if (!std::ranges::all_of(hand.fingers, [&](const Finger& one) { return kept[one.tip]; }))
      continue;
    hand.palm = links[hand.palm];
    for (Finger& finger : hand.fingers) {
      finger.tip = links[finger.tip];
      finger.pad = links[finger.pad];
      for (Keypoint& keypoint : finger.keypoints) keypoint.link = links[keypoint.link];
    }
    part.hands.push_back(std::move(hand));
  }
  return part;
}

/// The middle of the hand's rearmost part, with z towards the fingers and x out of the palm.
Pose heel_of(const Robot& robot) {
  const Hand& hand = robot.hands.front();
  const std::vector<Pose> poses = zero_poses(robot);
  const Pose wrist = poses[hand.palm] * hand.wrist;
  Vec3 heel(unlimited, 0, 0);
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    if (!joints_above(robot, link).empty()) continue;
    for (const Shape& local : robot.links[link].shapes) {
      const Shape shape = local.moved(wrist.inverse() * poses[link]);
      for (const Vec3& corner : shape.corners()) {
        if (corner.x() - shape.radius < heel.x())
          heel << corner.x() - shape.radius, shape.pose.position.tail<2>();
      }
    }
  }
  return wrist *
         Pose{heel.allFinite() ? heel : Vec3::Zero(), axes_from(Vec3::UnitZ(), Vec3::UnitX())};
}

/// 2 for a name that makers give to a flange, 1 for one that may also be a tool's tip, 0 for any
/// other, and -1 for what is known to be something else.
int flange_likeness(const std::string& name) {
  const auto has_any = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* word) {
      return boost::icontains(name, word, std::locale::classic());
    });
  };
  if (has_any({"camera", "optical", "tcp", "grasp"})) return -1;
  if (has_any({"flange", "tool0"})) return 2;
  return has_any({"eef", "ee_link", "link_ee", "effector", "attachment", "tool"}) ? 1 : 0;
}

/// A direction that is nearly one of the frame's axes becomes that axis.
Vec3 snapped(const Vec3& direction) {
  constexpr float aligned = 0.98F;  // A cosine.
  Eigen::Index axis = 0;
  const Vec3 unit = direction.normalized();
  if (unit.cwiseAbs().maxCoeff(&axis) < aligned) return unit;
  return std::copysign(1.F, unit[axis]) * Vec3::Unit(axis);
}

/// The way in which the arm's last body points, in its own frame. Makers lay a flange's axes every
/// way, so this goes by the last joint and the geometry alone.
Vec3 outward_of(const Robot& arm, int flange) {
  constexpr float least_offset = 0.005F;  // m
  const std::vector<Pose> poses = zero_poses(arm);
  const int last = body_of(arm, flange);
  const auto middle_of = [&](int body) -> Vec3 {
    const Eigen::AlignedBox3f bounds = bounds_of(arm, body, poses[last]);
    return bounds.isEmpty() ? poses[last].to_local(poses[body].position) : Vec3(bounds.center());
  };
  const Vec3& axis = arm.joints[arm.links[last].joint].axis;
  const Vec3 offset = poses[last].to_local(poses[flange].position);
  const Vec3 end = offset.norm() > least_offset ? offset : middle_of(last);
  // A last joint that bends, and does not roll.
  const Vec3 across = end - axis * axis.dot(end);
  if (across.norm() > std::max(on_surface, std::abs(axis.dot(end)))) return across.normalized();

  float ahead = axis.dot(offset);
  for (int body = last; std::abs(ahead) < least_offset && arm.links[body].parent >= 0;) {
    body = body_of(arm, arm.links[body].parent);
    ahead = axis.dot(middle_of(last) - middle_of(body));
  }
  return ahead < 0 ? Vec3(-axis) : axis;
}

/// In the flange's frame, with z out of it.
Pose face_of(const Robot& arm, int flange) {
  const std::vector<Pose> poses = zero_poses(arm);
  const int last = body_of(arm, flange);
  const Vec3 outward = snapped(poses[flange].orientation.conjugate() *
                               (poses[last].orientation * outward_of(arm, flange)));
  Eigen::Index across = 0;
  outward.cwiseAbs().minCoeff(&across);
  const Vec3 x = Vec3::Unit(across) - outward * outward[across];
  Pose face{Vec3::Zero(), axes_from(x.normalized(), outward)};
  const Eigen::AlignedBox3f bounds = bounds_of(arm, last, poses[flange] * face);
  if (!bounds.isEmpty() && bounds.max().z() > on_surface)
    face.position = bounds.max().z() * outward;
  return face;
}

template <class Items>
void rename_namesakes(Items& own, const Items& others) {
  for (auto& item : own) {
    const auto named_so = [&item](const auto& other) {
      return &other != &item && other.name == item.name;
    };
    while (std::ranges::any_of(others, named_so) || std::ranges::any_of(own, named_so))
      item.name.insert(0, "hand_");
  }
}

}  // namespace

bool has_arm(const Robot& robot) {
  return !robot.hands.empty() && std::ranges::all_of(robot.hands, [&](const Hand& hand) {
    return joints_above(robot, hand.palm).size() >= least_arm_joints;
  });
}

Robot hand_of(const Robot& robot) {
  if (!has_arm(robot)) return robot;
  std::vector<bool> kept(robot.links.size());
  for (int link = 0; link < std::ssize(kept); ++link)
    kept[link] = descends(robot, link, robot.hands.front().palm);
  return part_of(robot, kept);
}

float stand_on_base_link(Robot& robot) {
  const auto moving = std::ranges::find(robot.links, 0, &Link::joint);
  if (moving == robot.links.end() || moving->parent < 0) return 0;
  const std::vector<Pose> poses = zero_poses(robot);
  const Eigen::AlignedBox3f foot = bounds_of(robot, 0, {});
  Vec3 base = poses[moving->parent].position;
  if (!foot.isEmpty()) {
    const Vec3 sole(foot.center().x(), foot.center().y(), foot.min().z());
    for (int link = moving->parent; link >= 0; link = robot.links[link].parent) {
      if ((poses[link].position - sole).norm() < (base - sole).norm()) base = poses[link].position;
    }
  }
  const Pose back{-base};
  Link& root = robot.links.front();
  root.inertia = root.inertia.moved(back);
  for (Shape& shape : root.shapes) shape = shape.moved(back);
  for (Link& link : robot.links) {
    if (link.parent == 0) link.origin = back * link.origin;
  }
  const float depth = foot.isEmpty() ? 0 : base.z() - foot.min().z();
  return depth > on_surface ? depth : 0;
}

int find_flange(const Robot& arm) {
  const int palm = has_arm(arm) ? arm.hands.front().palm : -1;
  int deepest = std::max(palm, 0);
  for (int link = 0; palm < 0 && link < std::ssize(arm.links); ++link) {
    if (joints_above(arm, link).size() > joints_above(arm, deepest).size()) deepest = link;
  }
  const int last = body_of(arm, deepest);
  if (arm.links[last].joint < 0) return last;
  const std::vector<Pose> poses = zero_poses(arm);
  const Vec3& axis = arm.joints[arm.links[last].joint].axis;
  // Of frames that are named alike, one on the joint's axis, and of those the furthest.
  const auto rank = [&](int link) {
    const Vec3 at = poses[last].to_local(poses[link].position);
    return std::tuple(flange_likeness(arm.links[link].name), axis.cross(at).norm() < on_surface,
                      at.norm());
  };
  int flange = last;
  for (int link = last + 1; link < std::ssize(arm.links); ++link) {
    const bool of_gripper = palm > last && descends(arm, link, palm) &&
                            (link != palm || flange_likeness(arm.links[link].name) < 2);
    if (body_of(arm, link) == last && !of_gripper && rank(link) >= rank(flange)) flange = link;
  }
  return flange;
}

BareArm::BareArm(const Robot& arm, int flange) {
  const int palm = has_arm(arm) ? arm.hands.front().palm : -1;
  std::vector<bool> kept(arm.links.size());
  for (const auto [index, link] : std::views::enumerate(arm.links)) {
    const bool fixed_to_arm = link.joint < 0 && link.parent >= 0 && kept[link.parent];
    kept[index] = descends(arm, flange, index) || (fixed_to_arm && !descends(arm, palm, index));
  }
  robot_ = part_of(arm, kept);
  flange_ = robot_.link(arm.links[flange].name);
}

Pose BareArm::draft_mount(const Robot& hand, int quarter_turns) const {
  const int turns = quarter_turns + (hand.hands.front().left ? 2 : 0);
  const Pose turn{Vec3::Zero(), rotation(Vec3::UnitZ(), static_cast<float>(turns) * pi / 2)};
  return face_of(robot_, flange_) * turn * heel_of(hand).inverse();
}

Robot BareArm::with(Robot hand, const Pose& mount) const {
  rename_namesakes(hand.links, robot_.links);
  rename_namesakes(hand.joints, robot_.joints);
  Robot whole = robot_;
  whole.attach(hand, flange_, mount);
  whole.name = hand.name;
  const auto first_of_hand = std::ssize(robot_.links);
  for (const auto& pair : find_self_collisions(whole)) {
    // The last body is left out, since the mount sinks the hand's heel into it.
    if (pair[0] < first_of_hand && pair[1] >= first_of_hand &&
        body_of(whole, pair[0]) != body_of(whole, flange_))
      whole.self_collisions.push_back(pair);
  }
  return whole;
}

}  // namespace deft::workcell
