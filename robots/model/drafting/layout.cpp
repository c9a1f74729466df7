// Which way a hand points and faces, and which side it is of.
#include <deft/kinematics.hpp>

#include "envelope.hpp"
#include "hand.hpp"

namespace deft::urdf_robot {
namespace {

constexpr float off_centre = 0.005F;  // m; anything less is on the centre line.
constexpr float parallel = 0.9F;      // A cosine.

// An adult's wrist, m: behind the open hand's tips; and behind a pinch, and to its thumb's side.
constexpr float behind_tips = 0.18F;
constexpr float behind_pinch = 0.11F;
constexpr float beside_pinch = 0.07F;

/// Over the fingers, without the thumb.
template <class Value>
Vec3 finger_mean(const std::vector<Digit>& digits, Value value) {
  Vec3 sum = Vec3::Zero();
  for (const Digit& finger : std::span(digits).subspan(1)) sum += value(finger);
  return sum / static_cast<float>(digits.size() - 1);
}

/// The palm's middle, and the directions in which its designer may have laid the fingers.
struct Palm {
  Vec3 center = Vec3::Zero();
  std::vector<Vec3> directions;

  Palm(const Model& model, int link, const Vec3& along_fingers) {
    const Geometry geometry =
        model.geometry[link].empty() ? model.body_geometry(link) : model.geometry[link];
    std::vector<Quat> frames{Quat::Identity()};
    if (!geometry.empty()) {
      const Pose envelope = envelope_of(geometry).pose;
      center = envelope.position;
      if (geometry.primitives.size() == 1)
        frames.push_back(geometry.primitives[0].pose.orientation);
    }
    for (const Quat& frame : frames) {
      for (int axis = 0; axis < 3; ++axis)
        directions.insert(directions.end(), {frame * Vec3::Unit(axis), frame * -Vec3::Unit(axis)});
    }
    if (!along_fingers.isZero(0)) directions.push_back(along_fingers.normalized());
  }

  /// The one that is nearest to the way from the middle to `point`.
  [[nodiscard]] Vec3 towards(const Vec3& point) const {
    if ((point - center).norm() < off_centre) return directions.back();
    return std::ranges::max(directions, {},
                            [&](const Vec3& one) { return one.dot(point - center); });
  }
};

/// The way that the jaws point, if they stand side by side on the palm's end.
std::optional<Vec3> gripper_axis(const Posture& given, const Palm& plate,
                                 const std::vector<Digit>& jaws) {
  constexpr float level = 0.15F;  // A sine.
  if (jaws.size() > 3) return std::nullopt;
  Vec3 between = Vec3::Zero();
  for (const Digit& jaw : jaws) between += given.base(jaw) / static_cast<float>(jaws.size());
  // Jaws that lie splayed at zero say nothing of it, so the palm's own axes come first.
  Palm bare = plate;
  bare.directions.pop_back();
  for (const Vec3& axis : {bare.towards(between), plate.towards(between)}) {
    // A joint that swivels a jaw about the axis may be at any height.
    const auto hinge_of = [&](const Digit& jaw) -> Vec3 {
      const bool swivels =
          jaw.chain.size() > 1 && std::abs(given.axis(jaw.chain[0]).dot(axis)) > parallel;
      return swivels ? given.at(jaw.chain[1]) : given.base(jaw);
    };
    const Vec3 span = hinge_of(jaws.front()) - finger_mean(jaws, hinge_of);
    if (axis.dot(between - plate.center) > off_centre &&
        std::abs(axis.dot(span)) < level * span.norm() + off_centre / 2)
      return axis;
  }
  return std::nullopt;
}

/// Turns each joint, as far as it goes, so that the phalanx beyond it points `forward`.
void straighten(const Model& model, int palm, const Digit& finger, const Vec3& forward,
                std::vector<float>& joints) {
  constexpr float least_phalanx = 0.008F;  // m
  constexpr float least_sine = 0.5F;       // With less, the joint twists the finger.
  constexpr float straight_enough = 0.1F;  // rad; a phalanx's outline is seldom truer.
  for (auto link = finger.chain.begin(); link != finger.chain.end(); ++link) {
    const int index = model.robot.links[*link].joint;
    const Joint& joint = model.robot.joints[index];
    if (joint.type == JointType::prismatic || model.leader_of(index) != index) continue;
    const Posture now(model, joints, palm);
    const Vec3 axis = now.axis(*link);
    const auto next = std::find_if(link + 1, finger.chain.end(), [&](int other) {
      return std::abs(axis.dot(now.axis(other))) > parallel &&
             axis.cross(now.at(other) - now.at(*link)).norm() > least_phalanx;
    });
    const Vec3 phalanx =
        (next == finger.chain.end() ? now.tip(finger) : now.at(*next)) - now.at(*link);
    const Vec3 from = axis.cross(phalanx);
    const Vec3 to = axis.cross(forward);
    if (from.norm() < least_phalanx || to.norm() < least_sine) continue;
    const float wanted = joints[index] + std::atan2(axis.dot(from.cross(to)), from.dot(to));
    const float own = model.open_pose[index];
    joints[index] = std::abs(wanted - own) < straight_enough
                        ? own
                        : std::clamp(wanted, joint.lower, joint.upper);
    apply_couplings(model.robot, joints);
  }
}

}  // namespace

Layout layout_of(const Model& model, int palm, const std::vector<Digit>& digits) {
  const Digit& thumb = digits.front();
  const auto lie_of = [&](const Posture& posture) {
    return finger_mean(
        digits, [&](const Digit& one) -> Vec3 { return posture.tip(one) - posture.base(one); });
  };
  const auto tips_of = [&](const Posture& posture) {
    return finger_mean(digits, [&](const Digit& one) { return posture.tip(one); });
  };
  const Posture given(model, model.open_pose, palm);
  const Palm plate(model, palm, lie_of(given));
  const Vec3 knuckles = finger_mean(digits, [&](const Digit& one) { return given.base(one); });

  const std::optional<Vec3> approach = gripper_axis(given, plate, digits);
  const bool gripper = approach.has_value();
  const Vec3 ahead = approach.value_or(plate.towards(knuckles));

  std::vector<float> joints = model.open_pose;
  for (const Digit& finger : std::span(digits).subspan(1)) {
    // A joint that spreads the finger can be judged only once those beyond it are straight.
    for (int pass = 0; pass < 2; ++pass) straighten(model, palm, finger, ahead, joints);
  }
  const Posture straight(model, joints, palm);
  const Vec3 tips = tips_of(straight);
  const Vec3 forward =
      gripper || lie_of(straight).norm() < off_centre ? ahead : lie_of(straight).normalized();

  const Posture middle(model, model.towards_middle(joints, 1), palm);
  Vec3 out = middle.tip(thumb) - tips_of(middle);
  // Jaws may pass each other by mid-range.
  if (const Vec3 span = given.base(thumb) - knuckles; ahead.cross(span).norm() > off_centre)
    out = span;
  if (!gripper) {
    // Fingers that bend equally both ways say nothing, but face the thumb.
    const Vec3 curl = tips_of(Posture(model, model.towards_middle(joints, 0.3F), palm)) - tips;
    constexpr float thumb_weight = 0.003F;
    out = curl + thumb_weight * (straight.tip(thumb) - tips);
  }
  out += 1e-6F * forward.unitOrthogonal();
  out = (out - forward * forward.dot(out)).normalized();
  const Vec3 pinch = (middle.tip(thumb) + tips_of(middle)) / 2;
  const Vec3 wrist = gripper ? Vec3(pinch - behind_pinch * forward + beside_pinch * out)
                             : Vec3(tips - behind_tips * forward);
  return {joints, gripper, wrist, tips, forward, out};
}

std::optional<bool> is_left(const Model& model, int palm, const std::vector<Digit>& digits,
                            const Layout& layout, const Pose& wrist) {
  if (digits.size() < 3) return std::nullopt;
  const Digit& thumb = digits.front();
  const Posture straight(model, layout.straight, palm);
  const Vec3 across = wrist.orientation * Vec3::UnitY();  // A left hand's thumb is on this side.
  const auto aside = [&](const Vec3& point) { return across.dot(point - layout.tips); };
  // A thumb that starts on the centre line may still swing to one side.
  const float offset =
      std::abs(aside(straight.base(thumb))) > off_centre
          ? aside((straight.base(thumb) + straight.tip(thumb)) / 2)
          : aside(Posture(model, model.towards_middle(layout.straight, 1), palm).tip(thumb)) / 2;
  if (std::abs(offset) > off_centre) return offset > 0;

  if (const std::string& name = model.robot.name; mentions(name, "left") != mentions(name, "right"))
    return mentions(name, "left");
  // Of four fingers, the little one is the shorter of the outer two.
  const auto [first, last] = std::ranges::minmax(
      std::span(digits).subspan(1), {}, [&](const Digit& one) { return aside(straight.tip(one)); });
  const float lead = layout.forward.dot(straight.tip(last) - straight.tip(first));
  if (digits.size() == 5 && std::abs(lead) > off_centre) return lead > 0;
  return std::nullopt;
}

}  // namespace deft::urdf_robot
