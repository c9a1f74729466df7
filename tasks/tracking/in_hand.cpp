#include "in_hand.hpp"

#include <utility>

namespace deft::tracking {
namespace {

Pose held_in(const TrackFrame& frame) { return frame.wrist.pose.inverse() * frame.object.pose; }

InHandMotion::Change change_between(const Pose& first, const Pose& last) {
  return {last.position - first.position, last.orientation * first.orientation.conjugate()};
}

}  // namespace

InHandMotion::Change InHandMotion::demonstrated(const Clip& clip) {
  const Track& track = clip.track();
  return change_between(held_in(track[clip.aloft]), held_in(track[track.last()]));
}

void InHandMotion::begin(const Episode& episode) {
  const TrackFrame& aloft = episode.track()[episode.clip->aloft];
  *this = {};
  started_ = episode.start >= episode.clip->aloft;
  first_held_ = held_in(aloft);
  first_wrist_ = aloft.wrist.pose.orientation;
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
      change_between(held_in(episode.track()[episode.clip->aloft]), held_in(episode.ahead(0)));
  wrist_turn_ = std::max(wrist_turn_, wrist.orientation.angularDistance(first_wrist_));
  helped_ = helped_ || judge.supported();
  return true;
}

}  // namespace deft::tracking
