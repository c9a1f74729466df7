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
  return change_between(track[clip.aloft].held(), track[track.last()].held());
}

void InHandMotion::begin(const Episode& episode) {
  const TrackFrame& aloft = episode.track()[episode.clip->aloft];
  *this = {};
  started_ = episode.start >= episode.clip->aloft;
  first_held_ = aloft.held();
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
  wanted_ = change_between(episode.track()[episode.clip->aloft].held(), episode.ahead(0).held());
  wrist_turn_ = std::max(wrist_turn_, wrist.orientation.angularDistance(first_wrist_));

  return true;
}

Rule::Standing in_hand_standing(const Judge& judge, const Vec3& error, float tolerance) {
  return {.met = error.norm() < tolerance && judge.grip(0).in_contact,
          .broken = judge.supported(),
          .merit = 1 / (1 + square(error.norm() / (0.7F * tolerance))),
          .detail = error};
}

}  // namespace deft::tracking
