#include "demo_grasp.hpp"

#include <fmt/format.h>

#include <ranges>

namespace deft::demo {
namespace {

constexpr float usual_opening = 0.03F;   // m; room for an object that is a centimetre off.
constexpr float end_joint_share = 0.7F;  // Of the middle joint's bend.

/// A finger of a right hand, in the wrist's frame.
struct Digit {
  std::array<float, 3> base;
  std::array<float, 3> bones;
};
constexpr std::array<Digit, human_fingers> skeleton{
    {{{0.022F, -0.024F, 0.012F}, {0.046F, 0.035F, 0.028F}},
     {{0.091F, -0.029F, 0}, {0.044F, 0.027F, 0.024F}},
     {{0.094F, -0.008F, 0}, {0.047F, 0.029F, 0.025F}},
     {{0.089F, 0.011F, 0}, {0.044F, 0.028F, 0.024F}},
     {{0.081F, 0.029F, 0}, {0.036F, 0.022F, 0.022F}}}};

/// The finger's joints in its own plane, bent by `bend` at the middle one.
std::array<Eigen::Vector2f, 3> curled(const Digit& digit, float bend) {
  const std::array angles{0.F, bend, (1 + end_joint_share) * bend};
  std::array<Eigen::Vector2f, 3> joints;
  Eigen::Vector2f at = Eigen::Vector2f::Zero();
  for (int k = 0; k < 3; ++k)
    joints[k] = at += digit.bones[k] * Eigen::Vector2f(std::cos(angles[k]), std::sin(angles[k]));
  return joints;
}

/// Bends a finger of a right hand so that its tip comes as near to `tip` as it can.
void reach(int finger, const Vec3& tip, HandPoints& hand) {
  const Digit& digit = skeleton[finger];
  const Vec3 base(digit.base.data());
  float straighter = 0;
  float tighter = radians(100);
  for (int halving = 0; halving < 20; ++halving) {
    const float bend = (straighter + tighter) / 2;
    (curled(digit, bend)[2].norm() > (tip - base).norm() ? straighter : tighter) = bend;
  }
  const auto joints = curled(digit, straighter);
  const Eigen::Vector2f chord = joints[2].normalized();
  const Vec3 along = (tip - base).normalized();
  const Vec3 back = finger == 0 ? Vec3(-0.6F, -0.8F, 0) : Vec3::UnitY().cross(along);
  const Vec3 outward = (back - along * along.dot(back)).normalized();
  hand[hand_point(finger, 0)] = base;
  for (int k = 0; k < 3; ++k) {
    hand[hand_point(finger, k + 1)] =
        base + along * chord.dot(joints[k]) +
        outward * (chord.y() * joints[k].x() - chord.x() * joints[k].y());
  }
}

}  // namespace

Grasp::Grasp(const Entry& entry, bool left)
    : mirror_(1, left ? -1 : 1, 1),
      opening_(entry.has("opening") ? entry["opening"].number({0, 0.1}) : usual_opening) {
  const Vec3 forward = entry["forward"].vector();
  const Vec3 facing = entry["facing"].vector();
  if (forward.normalized().cross(facing.normalized()).norm() < 0.1F)
    entry["facing"].fail(R"(it must be a direction across "forward")");
  wrist_ = {entry["wrist"].vector(), axes_from(forward, facing)};
  tips_ = read_tips(entry["fingertips"]);
}

Tips Grasp::read_tips(const Entry& list) const {
  Tips tips;
  for (const auto [finger, tip] : std::views::enumerate(list.items(human_fingers))) {
    tips[finger] = tip.vector();
    check_tip(finger, tips[finger], tip);
  }
  return tips;
}

void Grasp::check_tip(int finger, const Vec3& tip, const Entry& source) const {
  HandPoints hand;
  reach(finger, local(tip), hand);
  if (const float miss = (hand[hand_point(finger, 3)] - local(tip)).norm(); miss > 0.005F)
    source.fail(fmt::format("from this wrist, the finger misses it by {:.0f} mm", 1000 * miss));
}

HandPoints Grasp::hand(const Pose& frame, const Tips& tips, float open) const {
  const Vec3 middle = (2 * tips[0] + tips[1] + tips[2]) / 4;
  HandPoints points;
  points[0].setZero();
  for (int finger = 0; finger < human_fingers; ++finger) {
    const Vec3 away = (tips[finger == 0 ? 0 : 2] - middle).normalized();
    reach(finger, local(tips[finger] + open * opening_ * away), points);
  }
  for (Vec3& point : points) point = frame * (wrist_ * Vec3(mirror_.cwiseProduct(point)));
  return points;
}

}  // namespace deft::demo
