#include "hand.hpp"

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/demo.hpp>
#include <nlohmann/json.hpp>

namespace deft::urdf_robot {
namespace {

// An adult's, m.
constexpr float human_wrist_to_tips = 0.18F;
constexpr float human_finger_length = 0.095F;

/// The moving links that carry no other, with the longest chains first.
std::vector<int> last_links(const Model& model) {
  const Robot& robot = model.robot;
  std::vector<int> last;
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    if (robot.links[link].joint < 0) continue;
    if (!last.empty() && model.descends(link, last.back())) last.pop_back();
    last.push_back(link);
  }
  std::ranges::stable_sort(last, std::greater(),
                           [&](int link) { return joints_above(robot, link).size(); });
  last.resize(std::min<std::size_t>(last.size(), human_fingers));
  return last;
}

int link_named(const Robot& robot, const Options& description, const std::string& key,
               const std::string& name) {
  try {
    return robot.link(name);
  } catch (const InputError& error) {
    description.fail(key, error.what());
  }
}

/// Rounded, so that the draft reads well and gives the same robot as the bare URDF.
Vec3 read_vector(const Options& options, const std::string& key, const Vec3& drafted) {
  std::vector<double> rounded;
  for (const double value : drafted) rounded.push_back(std::round(1e4 * value) / 1e4 + 0.0);
  return Vec3(options.numbers(key, rounded, {-100, 100}).data());
}

/// A finger with the hand open. Points are in the palm's frame.
struct Digit {
  std::vector<int> chain;  ///< Its moving links, from the palm outwards.
  Vec3 own_tip;            ///< In the last link's frame.
  Vec3 base, tip;
  Vec3 curl;  ///< How the tip moves as the hand starts to close.
};

class Anatomy {
 public:
  Anatomy(const Model& model, int palm) : model_(model), palm_(palm) {
    std::vector<float> joints = model.open_pose();
    open_ = in_palm(joints);
    for (int index = 0; const Joint& joint : model.robot.joints) {
      joints[index] = std::lerp(joints[index], (joint.lower + joint.upper) / 2, 0.3F);
      ++index;
    }
    curled_ = in_palm(joints);
  }

  /// The tip is drafted near the far end of the last link's shape.
  [[nodiscard]] Digit digit(int last, const Options& tips) const {
    const Robot& robot = model_.robot;
    Digit digit{};
    for (int link = last; link != palm_; link = robot.links[link].parent) {
      if (robot.links[link].joint >= 0) digit.chain.insert(digit.chain.begin(), link);
    }
    Vec3 far = Vec3::Zero();
    for (const Shape& shape : robot.links[last].shapes) {
      Eigen::Index longest = 0;
      const float half = shape.half_extents.maxCoeff(&longest);
      Vec3 along = half > 0 ? shape.pose.orientation * Vec3::Unit(longest)
                            : shape.pose.position.normalized();
      if (along.dot(shape.pose.position) < 0) along = -along;
      far = shape.pose.position + (half + shape.radius / 2) * along;
    }
    digit.own_tip = read_vector(tips, robot.links[last].name, far);
    digit.base = at(digit.chain.front());
    digit.tip = open_[last] * digit.own_tip;
    digit.curl = curled_[last] * digit.own_tip - digit.tip;
    return digit;
  }

  [[nodiscard]] const Vec3& at(int link) const { return open_[link].position; }

 private:
  [[nodiscard]] std::vector<Pose> in_palm(const std::vector<float>& joints) const {
    std::vector<Pose> poses = link_poses(model_.robot, joints);
    const Pose from_world = poses[palm_].inverse();
    for (Pose& pose : poses) pose = from_world * pose;
    return poses;
  }

  const Model& model_;
  int palm_;
  std::vector<Pose> open_, curled_;
};

bool is_named_thumb(std::string name) {
  std::ranges::transform(name, name.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  return name.find("thumb") != std::string::npos;
}

/// The thumb is named so, or else stands furthest apart. The others follow by their distance from
/// it.
std::vector<std::string> draft_fingers(const Model& model, const Anatomy& anatomy, int palm) {
  std::vector<Digit> digits;
  for (const int last : last_links(model)) {
    if (last != palm && model.descends(last, palm))
      digits.push_back(anatomy.digit(last, Options()));
  }
  if (digits.empty()) return {};
  const auto name_of = [&](const Digit& digit) {
    return model.robot.links[digit.chain.back()].name;
  };
  const Digit thumb = std::ranges::max(digits, {}, [&](const Digit& digit) {
    float apart = is_named_thumb(name_of(digit)) ? 100 : 0;
    for (const Digit& other : digits) apart += (digit.tip - other.tip).norm();
    return apart;
  });
  std::ranges::stable_sort(digits, {},
                           [&](const Digit& digit) { return (digit.tip - thumb.tip).norm(); });
  // Lengths differ between fingers, so only the first and last are sure; the rest lie between them.
  if (digits.size() > 3) {
    const Vec3 across = digits.back().tip - digits[1].tip;
    const Vec3 along = (digits[1].tip - digits[1].base).normalized();
    const Vec3 sideways = across - along * along.dot(across);
    std::ranges::stable_sort(std::span(digits).subspan(1), {},
                             [&](const Digit& digit) { return digit.tip.dot(sideways); });
  }
  std::vector<std::string> names;
  std::ranges::transform(digits, std::back_inserter(names), name_of);
  return names;
}

/// Where the wrist of a person would be whose fingertips were the robot's.
Pose read_wrist(const std::vector<Digit>& digits, const Options& wrist) {
  Vec3 tips = Vec3::Zero();
  Vec3 forward = Vec3::Zero();
  Vec3 curl = Vec3::Zero();
  for (const Digit& finger : std::span(digits).subspan(1)) {
    tips += finger.tip / (digits.size() - 1);
    forward += finger.tip - finger.base;
    curl += finger.curl;
  }
  forward = forward.norm() > 1e-4F ? forward.normalized() : Vec3::UnitZ();
  // Fingers that bend equally both ways say nothing, but face the thumb.
  Vec3 out = curl + 0.01F * (digits.front().tip - tips) + 1e-6F * forward.unitOrthogonal();
  out = (out - forward * forward.dot(out)).normalized();
  const Vec3 position = read_vector(wrist, "position", tips - human_wrist_to_tips * forward);
  forward = read_vector(wrist, "towards_fingers", forward).normalized();
  out = read_vector(wrist, "out_of_palm", out).normalized();
  if (forward.cross(out).norm() < 0.1F)
    wrist.fail("out_of_palm", "it must point across towards_fingers");
  return {position, axes_from(forward, out)};
}

/// Counting back from the tip, each joint that is a phalanx further stands for the human's next.
/// A hand much larger than ours could not match all of them, and follows with its ends alone.
std::vector<Keypoint> keypoints_of(const Anatomy& anatomy, const Digit& digit, int tip,
                                   bool large) {
  constexpr float least_phalanx = 0.015F;  // m
  std::vector<Keypoint> keypoints{{tip, 3, 0}};
  Vec3 previous = digit.tip;
  for (auto link = digit.chain.rbegin(); link != digit.chain.rend(); ++link) {
    const int joint = keypoints.front().human_joint - 1;
    if (joint < (large ? 2 : 0)) break;
    if ((anatomy.at(*link) - previous).norm() < least_phalanx) continue;
    previous = anatomy.at(*link);
    keypoints.insert(keypoints.begin(), {*link, joint, joint == 0 ? 1 : 2});
  }
  return keypoints;
}

}  // namespace

int read_palm(const Model& model, const Options& description) {
  const std::vector<int> last = last_links(model);
  int palm = last.size() < 2 ? -1 : last.front();
  while (palm >= 0 &&
         !std::ranges::all_of(last, [&](int link) { return model.descends(link, palm); }))
    palm = model.robot.links[palm].parent;
  const std::string name = description.text("palm", palm < 0 ? "" : model.robot.links[palm].name);
  return name.empty() ? -1 : link_named(model.robot, description, "palm", name);
}

void add_hand(Model& model, int palm, Options description) {
  constexpr std::array names{"thumb", "index", "middle", "ring", "little"};
  Robot& robot = model.robot;
  const Anatomy anatomy(model, palm);
  if (!description.has("fingers"))
    description.merge({{"fingers", draft_fingers(model, anatomy, palm)}}, "the draft");
  std::vector<Digit> digits;
  for (const std::string& name : description.texts("fingers")) {
    const int last = model.body_of(link_named(robot, description, "fingers", name));
    if (last <= palm || !model.descends(last, palm))
      description.fail("fingers", "no joint lies between the palm and '" + name + "'");
    if (std::ranges::any_of(digits, [&](const Digit& digit) { return digit.chain.back() == last; }))
      description.fail("fingers", "'" + name + "' is on a finger that is listed already");
    digits.push_back(anatomy.digit(last, description.section("tips")));
  }
  if (digits.size() < 2 || digits.size() > names.size())
    description.fail("fingers", "a hand has from 2 to 5");

  Hand& hand =
      robot.hands.emplace_back(Hand{palm, read_wrist(digits, description.section("wrist"))});
  const Digit& thumb = digits.front();
  hand.left = description.flag(
      "left", digits.size() > 2 && hand.wrist.to_local((thumb.base + thumb.tip) / 2).y() > 0.005F);
  const bool large = (digits[1].tip - digits[1].base).norm() > 1.3F * human_finger_length;
  for (std::size_t index = 0; const Digit& digit : digits) {
    const std::string name = names[index++];
    const int pad = digit.chain.back();
    const int tip = robot.add({"deft_" + name + "_tip", pad, {digit.own_tip}});
    hand.fingers.push_back({name, tip, pad, keypoints_of(anatomy, digit, tip, large)});
  }
}

}  // namespace deft::urdf_robot
