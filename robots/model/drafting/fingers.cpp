// Which chains of links are fingers, and in what order.
#include <boost/algorithm/string/predicate.hpp>
#include <deft/kinematics.hpp>

#include "hand.hpp"

namespace deft::urdf_robot {
namespace {

/// The moving links that carry no other.
std::vector<int> leaves_of(const Model& model) {
  std::vector<int> leaves;
  for (int link = 0; link < std::ssize(model.robot.links); ++link) {
    if (model.robot.links[link].joint < 0) continue;
    if (!leaves.empty() && model.descends(link, leaves.back())) leaves.pop_back();
    leaves.push_back(link);
  }
  return leaves;
}

/// Just within the end of a link's envelope that is away from its joint.
Vec3 far_end(const Shape& envelope, const Joint& joint) {
  const auto& [pose, half_extents, radius] = envelope;
  Eigen::Index longest = 0;
  Vec3 along = half_extents.maxCoeff(&longest) > 0 ? pose.orientation * Vec3::Unit(longest)
                                                   : pose.position.normalized();
  // A wide pad is longest along its hinge, and a jaw may be longest along its rack.
  const Vec3 outwards = pose.position - joint.axis * joint.axis.dot(pose.position);
  const bool twists = joint.type == JointType::revolute && outwards.norm() < radius;
  if (std::abs(along.dot(joint.axis)) > 0.9F && !twists) along = outwards.normalized();
  if (along.dot(pose.position) < 0) along = -along;
  const float half = (pose.orientation.conjugate() * along).cwiseAbs().dot(half_extents);
  return pose.position + (half + radius / 2) * along;
}

/// The two chains below the link at which they part.
std::array<Digit, 2> branches_of(const Model& model, int one, int other) {
  int fork = one;
  while (!model.descends(other, fork)) fork = model.robot.links[fork].parent;
  return {digit_of(model, fork, one), digit_of(model, fork, other)};
}

/// Whether it swings in the finger's plane and lies along it, but ends well short of its tip. A
/// URDF cannot close a loop, so it leaves a linkage's second bar hanging like that.
bool is_strut(const Model& model, const Posture& open, const Digit& bar, const Digit& finger) {
  constexpr float parallel = 0.98F;        // A cosine.
  constexpr float least_overhang = 1.15F;  // Of the bar's length.
  constexpr float most_aside = 0.6F;       // Likewise.
  constexpr float same_plane = 0.008F;     // m
  const Vec3 axis = open.axis(bar.chain.front());
  if (bar.chain.size() > finger.chain.size() ||
      std::abs(axis.dot(open.axis(finger.pad()))) < parallel)
    return false;
  // A short thumb moves against the finger.
  const Posture closing(model, model.towards_middle(model.open_pose, 0.3F), 0);
  if ((closing.tip(bar) - open.tip(bar)).dot(closing.tip(finger) - open.tip(finger)) < 0)
    return false;
  const auto in_plane = [&axis](const Vec3& point) -> Vec3 {
    return point - axis * axis.dot(point);
  };
  const Vec3 base = in_plane(open.base(bar));
  const Vec3 end = in_plane(open.tip(bar));
  const Vec3 tip = in_plane(open.tip(finger));
  const float length = (end - base).norm();
  std::vector<Shape> bones;
  for (std::size_t at = 0; at < finger.chain.size(); ++at) {
    const Vec3 next = at + 1 < finger.chain.size() ? in_plane(open.at(finger.chain[at + 1])) : tip;
    bones.push_back(Shape::capsule(in_plane(open.at(finger.chain[at])), next, 0));
  }
  // A shorter finger beside this one passes the other tests, but is off its plane.
  const auto middle_of = [&](const Digit& digit) -> float {
    return axis.dot(model.envelopes.contains(digit.pad()) ? open.tip(digit) : open.base(digit));
  };
  const float across = std::max(distance_to(bones, base), distance_to(bones, end));
  const float sideways = (end - base).normalized().cross(in_plane(open.base(finger)) - base).norm();
  return (tip - base).norm() > least_overhang * length && across < most_aside * length &&
         std::abs(middle_of(bar) - middle_of(finger)) < std::max(sideways, same_plane);
}

/// Whether the finger's own motor moves it, and hardly at all, as with a gear or a lead screw's
/// nut.
bool is_gear(const Model& model, const Digit& part, const Digit& finger) {
  const auto motor_of = [&](int link) { return model.leader_of(model.robot.links[link].joint); };
  const int motor = motor_of(part.pad());
  if (part.chain.size() > 1 ||
      std::ranges::none_of(finger.chain, [&](int link) { return motor_of(link) == motor; }))
    return false;
  const auto posture_at = [&](float position) {
    std::vector<float> joints = model.open_pose;
    joints[motor] = position;
    apply_couplings(model.robot, joints);
    return Posture(model, joints, 0);
  };
  const Posture low = posture_at(model.robot.joints[motor].lower);
  const Posture high = posture_at(model.robot.joints[motor].upper);
  const auto travel = [&](const Digit& digit) { return (high.tip(digit) - low.tip(digit)).norm(); };
  constexpr float least_share = 0.25F;
  return travel(part) < least_share * travel(finger);
}

/// Whether the two other digits of three are a pair, one to each side, that is built otherwise.
bool is_odd_one_out(const Posture& open, const std::vector<Digit>& digits, const Digit& digit) {
  constexpr float same_distance = 0.002F;  // m
  std::vector<Digit> pair = digits;
  std::erase_if(pair, [&](const Digit& other) { return other.pad() == digit.pad(); });
  if (pair.size() != 2) return false;
  const auto away = [&](const Digit& other) {
    return (open.base(other) - open.base(digit)).norm();
  };
  return pair[0].chain.size() == pair[1].chain.size() &&
         pair[0].chain.size() != digit.chain.size() &&
         std::abs(away(pair[0]) - away(pair[1])) < same_distance;
}

/// 0 for a thumb to 4 for a little finger, from its links' and joints' names; -1 if they do not
/// say.
int named_place(const Robot& robot, const Digit& digit) {
  constexpr std::array<std::pair<const char*, int>, 5> words{
      {{"thumb", 0}, {"index", 1}, {"ring", 3}, {"little", 4}, {"pinky", 4}}};
  for (const auto& [word, place] : words) {
    // "spring" and "bearing" are no ring fingers.
    const auto has_word = [&](const std::string& name) {
      return mentions(name, word) && !mentions(name, "spring") && !mentions(name, "bearing");
    };
    if (std::ranges::any_of(digit.chain, [&](int link) {
          return has_word(robot.links[link].name) ||
                 has_word(robot.joints[robot.links[link].joint].name);
        }))
      return place;
  }
  return -1;
}

}  // namespace

bool mentions(const std::string& name, const char* word) {
  return boost::icontains(name, word, std::locale::classic());
}

Digit digit_of(const Model& model, int above, int last) {
  Digit digit{{}, Vec3::Zero()};
  for (int link = last; link != above; link = model.robot.links[link].parent) {
    if (model.robot.links[link].joint >= 0) digit.chain.insert(digit.chain.begin(), link);
  }
  if (const auto found = model.envelopes.find(last); found != model.envelopes.end())
    digit.tip = far_end(found->second, model.robot.joints[model.robot.links[last].joint]);
  return digit;
}

Posture::Posture(const Model& model, const std::vector<float>& joints, int from)
    : model_(model), poses_(link_poses(model.robot, joints)) {
  const Pose from_world = poses_[from].inverse();
  for (Pose& pose : poses_) pose = from_world * pose;
}

Vec3 Posture::axis(int link) const {
  return poses_[link].orientation * model_.robot.joints[model_.robot.links[link].joint].axis;
}

Vec3 Posture::base(const Digit& digit) const {
  const int link = digit.chain.front();
  // A slide's origin may be anywhere.
  const bool slides =
      model_.robot.joints[model_.robot.links[link].joint].type == JointType::prismatic;
  const auto found = model_.envelopes.find(link);
  return slides && found != model_.envelopes.end() ? poses_[link] * found->second.pose.position
                                                   : at(link);
}

std::vector<int> find_pads(const Model& model) {
  const std::vector<int> leaves = leaves_of(model);
  const Posture open(model, model.open_pose, 0);
  const auto is_solid = [&](const Digit& digit) {
    return std::ranges::any_of(digit.chain,
                               [&](int link) { return model.envelopes.contains(link); });
  };
  std::vector<int> pads = leaves;
  std::erase_if(pads, [&](int leaf) {
    return std::ranges::any_of(leaves, [&](int other) {
      if (other == leaf) return false;
      const auto [own, finger] = branches_of(model, leaf, other);
      return is_solid(finger) &&
             (!is_solid(own) || is_strut(model, open, own, finger) || is_gear(model, own, finger));
    });
  });
  if (pads.size() < 2) pads = leaves;
  std::ranges::stable_sort(pads, std::greater(),
                           [&](int link) { return joints_above(model.robot, link).size(); });
  pads.resize(std::min<std::size_t>(pads.size(), max_fingers));
  return pads;
}

/// The thumb is named so, or is the odd one out, or stands furthest apart. The others follow by
/// their distance from it, unless their names say otherwise.
std::vector<Digit> in_finger_order(const Model& model, int palm, std::vector<Digit> digits) {
  const Posture open(model, model.open_pose, palm);
  const auto apart = [&](const Digit& one, const Digit& other) {
    return (open.base(one) - open.base(other)).norm() + (open.tip(one) - open.tip(other)).norm();
  };
  const Digit thumb = std::ranges::max(digits, {}, [&](const Digit& digit) {
    float total = 0;
    for (const Digit& other : digits) total += apart(digit, other);
    return std::tuple(named_place(model.robot, digit) == 0, is_odd_one_out(open, digits, digit),
                      total);
  });
  std::ranges::stable_sort(digits, {}, [&](const Digit& digit) { return apart(digit, thumb); });
  const auto fingers = std::span(digits).subspan(1);
  if (fingers.size() < 2) return digits;

  // The fingers stand in a row across the hand.
  const Layout layout = layout_of(model, palm, digits);
  const Posture straight(model, layout.straight, palm);
  const Vec3 across = layout.out_of_palm.cross(layout.forward);
  std::ranges::stable_sort(fingers, {},
                           [&](const Digit& digit) { return straight.tip(digit).dot(across); });
  // They are now in a right hand's order.
  const int first = named_place(model.robot, fingers.front());
  const int last = named_place(model.robot, fingers.back());
  const bool reversed = first > 0 || last > 0
                            ? last == 1 || (first > 1 && first > last)
                            : is_left(model, palm, digits, layout,
                                      {layout.tips, axes_from(layout.forward, layout.out_of_palm)})
                                  .value_or(false);
  if (reversed) std::ranges::reverse(fingers);
  return digits;
}

}  // namespace deft::urdf_robot
