// Dex-X's two-stage retargeting, with non-penetration and time-warping added.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deque>
#include <ranges>

#include "follower.hpp"
#include "placement.hpp"
#include "smooth_grasp.hpp"
#include "time_warp.hpp"

namespace deft::retargeting {
namespace {

// Dex-X's augmentation and reachability filter.
constexpr float max_shift = 0.05F;
constexpr float max_yaw = radians(10);
constexpr float max_wrist_error = 0.08F;
/// For a hand so large that it follows with its fingers' ends alone.
constexpr float max_large_wrist_error = 0.15F;

constexpr float max_penetration = 0.01F;      // m
constexpr float approach_clearance = 0.006F;  // m, so that a misplaced object is not knocked.

std::vector<HandFit::Goal> place_goals(const Demo& alone, const Carry& carry, const Pose& placed,
                                       const std::vector<Joints>& arm) {
  std::vector<HandFit::Goal> goals;
  for (const auto [index, original] : std::views::enumerate(alone.frames)) {
    DemoFrame frame = original;
    const Pose wrist = placed * wrist_frame(frame.hand, alone.left);
    for (Vec3& point : frame.hand) point = placed * point;
    frame.object = placed * frame.object;
    const float outside = carry.outside(index);
    goals.push_back({frame, wrist, 1 - ramp(outside, 2, 7),
                     approach_clearance * ramp(outside, 5, 10), arm[index]});
  }
  return goals;
}

/// The deepest that two limbs, which are solved apart, are in each other, m.
float overlap_of_limbs(const Robot& robot, const Matrix& joints) {
  if (robot.hands.size() < 2) return 0;
  const std::vector<workcell::Limb> limbs = workcell::limbs_of(robot, false);
  const int border = std::max(limbs.front().first_link, limbs.back().first_link);
  float deepest = 0;
  for (int frame = 0; frame < joints.rows(); ++frame) {
    const Eigen::RowVectorXf row = joints.row(frame);
    const std::vector<Pose> poses = link_poses(robot, row);
    for (const auto& [first, second] : robot.self_collisions) {
      if ((first < border) == (second < border)) continue;
      for (const Shape& local : robot.links[first].shapes) {
        const Shape one = local.moved(poses[second].inverse() * poses[first]);
        for (const Shape& other : robot.links[second].shapes) {
          if (distance(other, one.pose.position).distance < one.bounding_radius())
            deepest = std::max(deepest, -gap(one, other));
        }
      }
    }
  }
  return deepest;
}

class TwoStage : public Retargeter {
 public:
  explicit TwoStage(const Context& context)
      : robot_(context.scene.robot),
        area_(context.scene),
        grasp_(context.options.choice("grasp", {"copied", "calm", "fingers"})),
        by_contact_(context.options.choice("holds", {"carry", "contact"}) == "contact") {
    for (const workcell::Limb& limb : workcell::limbs_of(robot_, false)) {
      followers_.emplace_back(context.scene, limb);
      if (limb.robot.hands[0].fingers.back().keypoints.front().human_joint >= 2)
        wrist_limit_ = max_large_wrist_error;
    }
  }

  [[nodiscard]] Reference retarget(const Demo& demo) const override {
    const int hands = demo.hand_count();
    const std::vector<Carry> carries = by_contact_ ? find_contacts(demo) : find_carries(demo);
    std::vector<Demo> alone;
    std::vector<WristPath> paths;
    std::vector<float> durations(demo.frames.size() - 1);
    for (int hand = 0; hand < hands; ++hand) {
      Demo& own = alone.emplace_back(demo.of_hand(hand));
      if (grasp_ == "calm" && hands == 1) durations = smooth_grasp(own, carries[hand]);
      paths.push_back({&follower_of(own).arm(), {}, carries[hand].first_frame()});
      for (const DemoFrame& frame : own.frames)
        paths.back().wrists.push_back(wrist_frame(frame.hand, own.left));
    }
    const auto [placed, arms] = place_demo(paths, area_);

    const auto frames = std::ssize(demo.frames);
    Reference reference{Matrix(frames, robot_.joints.size()), {}, Matrix(frames, hands), {}, {}};
    for (const DemoFrame& frame : demo.frames) reference.object.push_back(placed * frame.object);
    for (const Object& fixture : demo.fixtures) reference.fixtures.push_back(placed * fixture.pose);
    for (int hand = 0; hand < hands; ++hand) {
      const auto goals = place_goals(alone[hand], carries[hand], placed, arms[hand]);
      std::ranges::transform(goals, reference.holding.col(hand).begin(), &HandFit::Goal::holding);
      const Reference::Quality own =
          follower_of(alone[hand]).follow(goals, carries[hand], grasp_ == "fingers", reference);
      reference.quality.fingertip_error += own.fingertip_error / static_cast<float>(hands);
      reference.quality.wrist_error = std::max(reference.quality.wrist_error, own.wrist_error);
    }
    reference = warp_time(robot_, reference, durations);
    // Between two of the demo's frames, a finger may cut a corner of the object.
    float& deepest = reference.quality.penetration;
    for (const Follower& follower : followers_)
      deepest = std::max(deepest, follower.clear(reference));
    deepest = std::max(deepest, overlap_of_limbs(robot_, reference.joints));
    require_sound(demo, reference.quality);
    return reference;
  }

  [[nodiscard]] Reference augment(const Reference& reference, Random& random) const override {
    constexpr int max_attempts = 50;
    const Vec3 pivot = reference.object.front().position;
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
      const Vec3 shift = random.in_cube(max_shift).cwiseProduct(Vec3(1, 1, 0));
      const Pose change =
          Pose{pivot + shift, rotation(Vec3::UnitZ(), random.uniform(-max_yaw, max_yaw))} *
          Pose{-pivot};
      Reference moved = reference;
      for (const Follower& follower : followers_)
        moved.quality.wrist_error += follower.move(change, moved);
      for (Pose& pose : moved.object) pose = change * pose;
      for (Pose& pose : moved.fixtures) pose = change * pose;
      if (moved.quality.wrist_error <= wrist_limit_) return moved;
    }
    throw InputError(
        fmt::format("the arm reaches none of {} shifted placements of the demo", max_attempts));
  }

 private:
  [[nodiscard]] const Follower& follower_of(const Demo& alone) const {
    return alone.left == followers_.front().left() ? followers_.front() : followers_.back();
  }

  void require_sound(const Demo& demo, const Reference::Quality& quality) const {
    if (!(quality.wrist_error <= wrist_limit_)) {
      throw InputError(
          fmt::format("{}: out of the arm's reach: its wrist stays {:.0f} mm from the human's on "
                      "average, and {:.0f} is the limit",
                      demo.source.string(), 1000 * quality.wrist_error, 1000 * wrist_limit_));
    }
    if (quality.penetration > max_penetration) {
      throw InputError(
          fmt::format("{}: the robot's hand cannot follow it without going {:.0f} mm into the "
                      "object, a fixture, the table or the other hand",
                      demo.source.string(), 1000 * quality.penetration));
    }
  }

  Robot robot_;
  WorkArea area_;
  std::string grasp_;
  bool by_contact_;
  float wrist_limit_ = max_wrist_error;
  std::deque<Follower> followers_;
};

}  // namespace
}  // namespace deft::retargeting

DEFT_RETARGETER(two_stage, deft::retargeting::TwoStage);
