#include <deft/tracking/in_hand.hpp>
#include <utility>

namespace deft::tracking {
namespace {

InHandMotion::Change change_between(const Pose& first, const Pose& last) {
  return {last.position - first.position, last.orientation * first.orientation.conjugate()};
}

}  // namespace

InHandMotion::Change InHandMotion::demonstrated(const Clip& clip) {
  const Track& track = clip.track();
  return change_between(track[clip.lift_frame].held(), track[track.last()].held());
}

void InHandMotion::begin(const Episode& episode) {
  const TrackFrame& lifted = episode.track()[episode.clip->lift_frame];
  *this = {};
  started_ = episode.start >= episode.clip->lift_frame;
  first_held_ = lifted.held();
  first_wrist_ = lifted.wrist.pose.orientation;
}

bool InHandMotion::watch(const Episode& episode, const Judge& judge, const State& state) {
  if (!judge.grasped()) return false;
  const Pose wrist = episode.anatomy().wrist(state).pose;
  const Pose held = wrist.inverse() * state.objects[workcell::object].pose;
  if (!std::exchange(started_, true)) {
    first_held_ = held;
    first_wrist_ = wrist.orientation;
  }
  actual_ = change_between(first_held_, held);
  wanted_ =
      change_between(episode.track()[episode.clip->lift_frame].held(), episode.ahead(0).held());
  wrist_turn_ = std::max(wrist_turn_, wrist.orientation.angularDistance(first_wrist_));

  return true;
}

Rule::Status in_hand_status(const Judge& judge, const Vec3& error, float tolerance) {
  return {.met = error.norm() < tolerance && judge.grip(0).in_contact,
          .broken = judge.supported(),
          .shaping = 1 / (1 + square(error.norm() / (0.7F * tolerance))),
          .detail = error};
}

}  // namespace deft::tracking
