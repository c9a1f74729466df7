// Animates a human hand skeleton through a scripted reach, grasp and carry.
#include <fmt/format.h>

#include "demo_steps.hpp"

namespace deft::demo {
namespace {

constexpr float closing_seconds = 0.5F;
constexpr float opening = 0.03F;  // How far the open hand's tips stand back from their places, m.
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

/// Starts and ends with no speed or acceleration.
float ease(float share) { return share * share * share * (10 + share * (6 * share - 15)); }

class Grasp {
 public:
  Grasp(const Entry& script, bool left) : mirror_(1, left ? -1 : 1, 1) {
    const Vec3 forward = script["forward"].vector();
    const Vec3 facing = script["facing"].vector();
    if (forward.normalized().cross(facing.normalized()).norm() < 0.1F)
      script["facing"].fail(R"(it must be a direction across "forward")");
    wrist_ = {script["wrist"].vector(), axes_from(forward, facing)};
    const std::vector<Entry> tips = script["fingertips"].items(human_fingers);
    HandPoints hand;
    for (int finger = 0; finger < human_fingers; ++finger) {
      closed_[finger] = mirror_.cwiseProduct(wrist_.to_local(tips[finger].vector()));
      reach(finger, closed_[finger], hand);
      if (const float miss = (hand[hand_point(finger, 3)] - closed_[finger]).norm(); miss > 0.005F)
        tips[finger].fail(
            fmt::format("from this wrist, the finger misses it by {:.0f} mm", 1000 * miss));
    }
  }

  /// `open` runs from 0, the grasp, to 1. `offset` moves the hand in the world.
  [[nodiscard]] DemoFrame frame(const Pose& object, float open, const Vec3& offset) const {
    const Vec3 middle = (2 * closed_[0] + closed_[1] + closed_[2]) / 4;
    DemoFrame result{{}, object};
    result.hand[0].setZero();
    for (int finger = 0; finger < human_fingers; ++finger) {
      const Vec3 away = (closed_[finger == 0 ? 0 : 2] - middle).normalized();
      reach(finger, closed_[finger] + open * opening * away, result.hand);
    }
    for (Vec3& point : result.hand)
      point = object * (wrist_ * Vec3(mirror_.cwiseProduct(point))) + offset;
    return result;
  }

 private:
  Vec3 mirror_;
  Pose wrist_;  // In the object's frame.
  std::array<Vec3, human_fingers> closed_;
};

}  // namespace

std::vector<DemoFrame> perform_script(const Entry& script, bool left, const Pose& start) {
  const Grasp grasp(script, left);
  std::vector<DemoFrame> frames;
  const auto play = [&](float seconds, auto frame_at) {
    if (static_cast<float>(frames.size()) / demo_rate + seconds > max_demo_seconds)
      script.fail(fmt::format("it lasts over {} s", max_demo_seconds));
    const float count = std::round(seconds * demo_rate);
    for (int step = frames.empty() ? 0 : 1; step <= static_cast<int>(count); ++step)
      frames.push_back(frame_at(ease(static_cast<float>(step) / count)));
  };
  const Bounds durations{0.1, max_demo_seconds};
  const Vec3 from = script["approach"]["from"].vector();
  play(script["approach"]["seconds"].number(durations),
       [&](float share) { return grasp.frame(start, 1, (1 - share) * from); });
  play(closing_seconds, [&](float share) { return grasp.frame(start, 1 - share, Vec3::Zero()); });
  Pose previous = start;
  for (const Entry& point : script["path"].items()) {
    const Vec3 turn = point.has("turn_degrees") ? point["turn_degrees"].vector() : Vec3::Zero();
    const Pose next{start.position + point["offset"].vector(), rotation(turn * radians(1))};
    play(point["seconds"].number(durations), [&](float share) {
      return grasp.frame(interpolate(previous, next, share), 0, Vec3::Zero());
    });
    previous = next;
  }
  return frames;
}

}  // namespace deft::demo
