// Dex-X's two-stage retargeting, with non-penetration and time-warping added.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/solid.hpp>

#include "hand_fit.hpp"
#include "placement.hpp"
#include "time_warp.hpp"

namespace deft::retargeting {
namespace {

// Dex-X's augmentation and reachability filter.
constexpr float max_shift = 0.05F;
constexpr float max_yaw = radians(10);
constexpr float max_wrist_error = 0.08F;

constexpr float tolerated_penetration = 0.001F;  // m
constexpr float max_penetration = 0.01F;
constexpr float approach_clearance = 0.006F;  // m, so that a misplaced object is not knocked.

/// When the object is carried. It is let go only if it ends on the table.
struct Carry {
  explicit Carry(const Demo& demo) : release(std::numeric_limits<int>::max() / 2) {
    const auto away_from = [](const DemoFrame& end) {
      return [&end](const DemoFrame& frame) {
        return (frame.object.position - end.object.position).norm() > 0.006F;
      };
    };
    const auto& frames = demo.frames;
    lift = static_cast<int>(
        std::find_if(frames.begin(), frames.end() - 1, away_from(frames.front())) - frames.begin());
    if (lowest_point(demo.object, frames.back().object) < 0.01F)
      release = static_cast<int>(
          frames.rend() - std::find_if(frames.rbegin(), frames.rend(), away_from(frames.back())));
  }

  /// Frames before the lift or after the release; negative between them.
  [[nodiscard]] float outside(int frame) const {
    return static_cast<float>(std::max(lift - frame, frame - release));
  }

  int lift;
  int release;
};

class TwoStage : public Retargeter {
 public:
  explicit TwoStage(const Context& context)
      : scene_(context.scene), arm_(scene_.robot), fit_(scene_, arm_) {}

  [[nodiscard]] Reference retarget(const Demo& demo) const override {
    const int frames = static_cast<int>(demo.frames.size());
    const Carry carry(demo);
    const std::vector<HandFit::Goal> goals = place_goals(demo, carry);
    Reference reference{Matrix(frames, scene_.robot.joints.size()), {}, {}, {}};
    outward_from(carry.lift, frames, 1, [&](int frame, int neighbour) {
      if (frame == neighbour) {
        reference.joints.row(frame) = fit_.solve_afresh(goals[frame]);
        return;
      }
      const Joints solved = reference.joints.row(neighbour);
      Joints start = solved;
      Joints arm = solved.head(arm_.size());
      arm_.reach(arm, motion(goals[neighbour], goals[frame]) * arm_.wrist(arm), arm, 4);
      start.head(arm_.size()) = arm;
      reference.joints.row(frame) = fit_.solve_from(goals[frame], solved, start);
    });

    Reference::Quality& quality = reference.quality;
    for (const HandFit::Goal& goal : goals) {
      const Joints joints = reference.joints.row(reference.frames());
      quality.fingertip_error +=
          fit_.fingertip_error(joints, goal.human.hand) / static_cast<float>(frames);
      quality.wrist_error +=
          (arm_.wrist(joints.head(arm_.size())).position - goal.wrist.position).norm() /
          static_cast<float>(frames);
      reference.object.push_back(goal.human.object);
      reference.holding.push_back(goal.holding);
    }
    reference = warp_time(scene_.robot, arm_.size(), reference);
    for (int frame = 0; frame < reference.frames(); ++frame) {
      // Between two of the demo's frames, a finger may cut a corner of the object.
      auto joints = reference.joints.row(frame);
      const Pose& object = reference.object[frame];
      if (fit_.penetration(joints, object) > tolerated_penetration)
        joints = fit_.clear(joints, object);
      quality.penetration = std::max(quality.penetration, fit_.penetration(joints, object));
    }
    require_sound(demo, quality);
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
      float miss = 0;
      Joints offset = Joints::Zero(arm_.size());
      for (int frame = 0; frame < reference.frames(); ++frame) {
        const Joints original = reference.joints.row(frame).head(arm_.size());
        Joints joints = (original + offset).cwiseMax(arm_.lower()).cwiseMin(arm_.upper());
        miss += arm_.reach(joints, change * arm_.wrist(original), original, frame == 0 ? 30 : 4)
                    .position;
        offset = joints - original;
        moved.joints.row(frame).head(arm_.size()) = joints;
        moved.object[frame] = change * reference.object[frame];
      }
      moved.quality.wrist_error += miss / static_cast<float>(reference.frames());
      if (moved.quality.wrist_error <= max_wrist_error) return moved;
    }
    throw InputError(
        fmt::format("the arm reaches none of {} shifted placements of the demo", max_attempts));
  }

 private:
  /// How the hand moves between two frames: with the object while it holds it.
  static Pose motion(const HandFit::Goal& from, const HandFit::Goal& to) {
    if (from.holding == 0 || to.holding == 0) return to.wrist * from.wrist.inverse();
    return to.human.object * from.human.object.inverse();
  }

  [[nodiscard]] std::vector<HandFit::Goal> place_goals(const Demo& demo, const Carry& carry) const {
    std::vector<Pose> wrists;
    wrists.reserve(demo.frames.size());
    for (const DemoFrame& frame : demo.frames) wrists.push_back(wrist_frame(frame.hand, demo.left));
    const auto [placed, arm] = place_demo(arm_, wrists, carry.lift);
    std::vector<HandFit::Goal> goals;
    for (int index = 0; DemoFrame frame : demo.frames) {
      for (Vec3& point : frame.hand) point = placed * point;
      frame.object = placed * frame.object;
      const float outside = carry.outside(index);
      goals.push_back({frame, placed * wrists[index], 1 - ramp(outside, 2, 7),
                       approach_clearance * ramp(outside, 5, 10), arm[index]});
      ++index;
    }
    return goals;
  }

  static void require_sound(const Demo& demo, const Reference::Quality& quality) {
    if (!(quality.wrist_error <= max_wrist_error)) {
      throw InputError(
          fmt::format("{}: out of the arm's reach: its wrist stays {:.0f} mm from the human's on "
                      "average, and {:.0f} is the limit",
                      demo.source.string(), 1000 * quality.wrist_error, 1000 * max_wrist_error));
    }
    if (quality.penetration > max_penetration) {
      throw InputError(
          fmt::format("{}: the robot's hand cannot follow it without going {:.0f} mm into the "
                      "object or the table",
                      demo.source.string(), 1000 * quality.penetration));
    }
  }

  Scene scene_;
  Arm arm_;
  HandFit fit_;
};

}  // namespace
}  // namespace deft::retargeting

DEFT_RETARGETER(two_stage, deft::retargeting::TwoStage);
