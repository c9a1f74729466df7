#include "hand.hpp"

#include <deft/error.hpp>
#include <nlohmann/json.hpp>

namespace deft::urdf_robot {
namespace {

constexpr float human_finger_length = 0.095F;  // m
constexpr std::array finger_names{"thumb", "index", "middle", "ring", "little"};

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

/// The link where the fingers part; -1 for a robot with no fingers.
int read_palm(const Model& model, const std::vector<int>& pads, const Options& description) {
  int palm = pads.size() < 2 ? -1 : pads.front();
  while (palm >= 0 &&
         !std::ranges::all_of(pads, [&](int link) { return model.descends(link, palm); }))
    palm = model.robot.links[palm].parent;
  const std::string name = description.text("palm", palm < 0 ? "" : model.robot.links[palm].name);
  return name.empty() ? -1 : link_named(model.robot, description, "palm", name);
}

std::vector<std::string> draft_fingers(const Model& model, int palm, const std::vector<int>& pads) {
  std::vector<Digit> digits;
  for (const int pad : pads) {
    if (pad != palm && model.descends(pad, palm)) digits.push_back(digit_of(model, palm, pad));
  }
  if (digits.empty()) return {};
  std::vector<std::string> names;
  for (const Digit& digit : in_finger_order(model, palm, digits))
    names.push_back(model.robot.links[digit.pad()].name);
  return names;
}

std::vector<Digit> read_fingers(const Model& model, int palm, const Options& description) {
  std::vector<Digit> digits;
  for (const std::string& name : description.texts("fingers")) {
    const int pad = model.body_of(link_named(model.robot, description, "fingers", name));
    if (pad <= palm || !model.descends(pad, palm))
      description.fail("fingers", "no joint lies between the palm and '" + name + "'");
    if (std::ranges::contains(digits, pad, &Digit::pad))
      description.fail("fingers", "'" + name + "' is on a finger that is listed already");
    Digit& digit = digits.emplace_back(digit_of(model, palm, pad));
    digit.tip = read_vector(description.section("tips"), model.robot.links[pad].name, digit.tip);
  }
  if (digits.size() < 2 || digits.size() > finger_names.size())
    description.fail("fingers", "a hand has from 2 to 5");
  return digits;
}

Pose read_wrist(const Layout& layout, const Options& wrist) {
  const Vec3 position = read_vector(wrist, "position", layout.wrist);
  const Vec3 forward = read_vector(wrist, "towards_fingers", layout.forward).normalized();
  const Vec3 out = read_vector(wrist, "out_of_palm", layout.out_of_palm).normalized();
  if (forward.cross(out).norm() < 0.1F)
    wrist.fail("out_of_palm", "it must point across towards_fingers");
  return {position, axes_from(forward, out)};
}

/// Empty for null, which stands for either side.
std::optional<bool> read_side(Options& description, std::optional<bool> drafted) {
  if (!description.has("left"))
    description.merge({{"left", drafted ? Json(*drafted) : Json()}}, "the draft");
  if (!description.json().at("left").is_null()) return description.flag("left", false);
  description.ignore("left");
  return std::nullopt;
}

/// Counting back from the tip, each joint that is a phalanx further stands for the human's next.
/// A gripper, or a hand much larger than ours, could not match them all, and follows with its ends.
std::vector<Keypoint> keypoints_of(const Posture& posture, const Digit& digit, int tip,
                                   bool ends_only) {
  constexpr float least_phalanx = 0.015F;  // m
  std::vector<Keypoint> keypoints{{tip, 3, 0}};
  Vec3 previous = posture.tip(digit);
  for (auto link = digit.chain.rbegin(); link != digit.chain.rend(); ++link) {
    const int joint = keypoints.front().human_joint - 1;
    if (joint < (ends_only ? 2 : 0)) break;
    if ((posture.at(*link) - previous).norm() < least_phalanx) continue;
    previous = posture.at(*link);
    keypoints.insert(keypoints.begin(), {*link, joint, joint == 0 ? 1 : 2});
  }
  return keypoints;
}

}  // namespace

void add_hand(Model& model, Options description) {
  const std::vector<int> pads = find_pads(model);
  const int palm = read_palm(model, pads, description);
  if (palm < 0) return;
  if (!description.has("fingers"))
    description.merge({{"fingers", draft_fingers(model, palm, pads)}}, "the draft");
  const std::vector<Digit> digits = read_fingers(model, palm, description);
  const Layout layout = layout_of(model, palm, digits);
  const Posture straight(model, layout.straight, palm);

  Hand hand{palm, read_wrist(layout, description.section("wrist"))};
  // A hand of either side takes the one that its fingers are listed for.
  const Vec3 to_index = straight.tip(digits[1]) - straight.tip(digits.back());
  hand.left = read_side(description, is_left(model, palm, digits, layout, hand.wrist))
                  .value_or((hand.wrist.orientation.conjugate() * to_index).y() > 0);
  const float length = (straight.tip(digits[1]) - straight.base(digits[1])).norm();
  // Policies observe the keypoints, so a description of version 1 keeps those that it had.
  const bool ends_only = length > 1.3F * human_finger_length ||
                         (layout.gripper && description.json().at("version") != 1);
  for (std::size_t index = 0; index < digits.size(); ++index) {
    const Digit& digit = digits[index];
    const std::string name = finger_names[index];
    const int tip = model.robot.add({"deft_" + name + "_tip", digit.pad(), {digit.tip}});
    hand.fingers.push_back({name, tip, digit.pad(), keypoints_of(straight, digit, tip, ends_only)});
  }
  model.robot.hands.push_back(std::move(hand));
  if (!layout.gripper) model.open_pose = layout.straight;
}

}  // namespace deft::urdf_robot
