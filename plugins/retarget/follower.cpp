#include "follower.hpp"

#include "placement.hpp"

namespace deft::retargeting {
namespace {

constexpr float tolerated_penetration = 0.001F;  // m

/// How the hand moves between two frames: with the object while it holds it.
Pose motion(const HandFit::Goal& from, const HandFit::Goal& to) {
  if (to.steady || from.holding == 0 || to.holding == 0) return to.wrist * from.wrist.inverse();
  return to.human.object * from.human.object.inverse();
}

}  // namespace

Follower::Follower(const Scene& whole, const workcell::Limb& limb)
    : scene_{.robot = limb.robot, .objects = whole.objects},
      first_joint_(limb.first_joint),
      arm_(scene_.robot),
      fit_(scene_, arm_) {}

Reference::Quality Follower::follow(std::vector<HandFit::Goal> goals, const Carry& carry,
                                    bool steady_wrist, Reference& reference) const {
  const int frames = static_cast<int>(goals.size());
  Pose wrist_offset;  // The robot's wrist in the frame of the human's, at the lift.
  Reference::Quality quality;
  outward_from(carry.first_frame(), frames, 1, [&](int frame, int neighbour) {
    HandFit::Goal& goal = goals[frame];
    goal.fixtures = reference.fixtures;
    const Vec3 human_wrist = goal.wrist.position;
    Joints solved;
    if (frame == neighbour) {
      solved = fit_.solve_afresh(goal);
      wrist_offset = goal.wrist.inverse() * arm_.wrist(solved.head(arm_.size()));
    }
    goal.steady = steady_wrist && frame >= carry.first_frame();
    if (goal.steady) goal.wrist = goal.wrist * wrist_offset;
    if (frame != neighbour) {
      const Joints previous = joints(reference, neighbour);
      Joints start = previous;
      Joints arm = previous.head(arm_.size());
      HandFit::Goal from = goals[neighbour];
      if (from.steady && !goal.steady) from.wrist = from.wrist * wrist_offset.inverse();
      arm_.reach(arm, motion(from, goal) * arm_.wrist(arm), arm, 4);
      start.head(arm_.size()) = arm;
      solved = fit_.solve_from(goal, previous, start);
    }
    joints(reference, frame) = solved;
    quality.fingertip_error +=
        fit_.fingertip_error(solved, goal.human.hand) / static_cast<float>(frames);
    quality.wrist_error += (arm_.wrist(solved.head(arm_.size())).position - human_wrist).norm() /
                           static_cast<float>(frames);
  });
  return quality;
}

float Follower::clear(Reference& reference) const {
  float deepest = 0;
  for (int frame = 0; frame < reference.frames(); ++frame) {
    auto own = joints(reference, frame);
    const Pose& object = reference.object[frame];
    float depth = fit_.penetration(own, object, reference.fixtures);
    if (depth > tolerated_penetration) {
      own = fit_.clear(own, object, reference.fixtures);
      depth = fit_.penetration(own, object, reference.fixtures);
    }
    deepest = std::max(deepest, depth);
  }
  return deepest;
}

float Follower::move(const Pose& change, Reference& reference) const {
  const float table = workcell::table_top(scene_);
  float miss = 0;
  Joints offset = Joints::Zero(arm_.size());
  for (int frame = 0; frame < reference.frames(); ++frame) {
    const Joints original = joints(reference, frame).head(arm_.size());
    Joints moved = (original + offset).cwiseMax(arm_.lower()).cwiseMin(arm_.upper());
    miss +=
        arm_.reach(moved, change * arm_.wrist(original), original, frame == 0 ? 30 : 4).position;
    // The solver knows nothing of the table, into which a stretched elbow may sink.
    if (const float lowest = arm_.lowest_point(moved);
        lowest < table - tolerated_penetration &&
        lowest < arm_.lowest_point(original) - tolerated_penetration)
      return unlimited;
    offset = moved - original;
    joints(reference, frame).head(arm_.size()) = moved;
  }
  return miss / static_cast<float>(reference.frames());
}

}  // namespace deft::retargeting
