#include <deft/kinematics.hpp>
#include <deft/tracking/judge.hpp>
#include <set>

#include "support/support.hpp"

namespace deft::test {
namespace {

using tracking::Clip;

Clip make_clip(const std::string& demo) {
  const Options options(Json{{"demos", {demo}}});
  return tracking::prepare_clips({catalog(), options}, {.motion = tracking::Motion::pick_up})
      .front();
}

/// The report on a perfect replay, after `change(frames past the end, state)` at each step.
Json verdict(const Clip& clip, const std::function<void(int, State&)>& change) {
  tracking::Episode episode{
      .clip = &clip, .augmentation = clip.augmentations.data(), .conditions = {.mass = 0.1F}};
  tracking::Judge judge;
  State state(clip.scene);
  for (; episode.frame <= episode.track().last() + tracking::final_hold; ++episode.frame) {
    std::ranges::copy(episode.ahead(0).joints, state.joint_positions.begin());
    update_links(clip.scene.robot, state);
    state.objects[workcell::object] = episode.ahead(0).object;
    state.contacts.clear();
    for (const Finger& finger : std::span(clip.limbs[0].hand.fingers).first(3))
      state.contacts.push_back({Part::of_link(finger.pad), Part::of_object(workcell::object),
                                Vec3::Zero(), Vec3::UnitX(), Vec3::UnitX()});
    if (episode.frame == 0) judge.begin(episode, state);
    change(episode.frame - episode.track().last(), state);
    judge.watch(episode, state);
  }
  Json report;
  judge.report(report);
  return {report["reached"], report["grasped"], report["relaxed"], report["strict"]};
}

auto moved(int when, const Vec3& shift, const Vec3& turn = Vec3::Zero()) {
  return [=](int past_end, State& state) {
    Pose& pose = state.objects[workcell::object].pose;
    if (past_end == when) pose = {pose.position + shift, pose.orientation * rotation(turn)};
  };
}

}  // namespace

TEST_CASE("the stages are passed and failed at their stated limits") {
  const Clip cube = make_clip("cube_lift");
  const Json all = {true, true, true, true};
  const Json relaxed = {true, true, true, false};
  const Json grasped = {true, true, false, false};
  for (const int when : {0, tracking::final_hold}) {
    CHECK(verdict(cube, moved(when, {0.029F, 0, 0})) == all);
    CHECK(verdict(cube, moved(when, {0.031F, 0, 0})) == relaxed);
    CHECK(verdict(cube, moved(when, {0, 0, 0.051F})) == grasped);
  }
  CHECK(verdict(cube, moved(-10, {0, 0.079F, 0}, {0, 0, radians(59)})) == all);
  CHECK(verdict(cube, moved(-10, {0, 0.081F, 0})) == grasped);
  CHECK(verdict(cube, moved(-10, Vec3::Zero(), {0, 0, radians(61)})) == grasped);
  // Without the thumb there is no grasp, and so no success, wherever the object goes.
  CHECK(verdict(cube, [](int /*past_end*/, State& state) {
          state.contacts.erase(state.contacts.begin());
        }) == Json{true, false, false, false});
  CHECK(verdict(cube, [](int /*past_end*/, State& state) {
          for (BodyState& link : state.links) link.pose.position.z() += 0.06F;
        })[0] == false);
}

TEST_CASE("turning a cup about its own axis is no error, but tilting it is") {
  const Clip cup = make_clip("cup_lift");
  CHECK(verdict(cup, moved(-10, Vec3::Zero(), {0, 0, 2}))[3] == true);
  CHECK(verdict(cup, moved(-10, Vec3::Zero(), {radians(61), 0, 0}))[3] == false);
}

TEST_CASE("each seed has placements of its own, and evaluation's are never training's") {
  const Options options(Json{{"demos", {"cube_lift"}}});
  std::set<std::pair<float, float>> places;
  std::size_t count = 0;
  for (const std::uint64_t seed : {0, 1}) {
    for (const bool training : {false, true}) {
      const Clip clip =
          tracking::prepare_clips({catalog(), options, training, {}, {}, seed}, {}).front();
      for (const tracking::Augmentation& augmentation : clip.augmentations) {
        const Vec3& place = augmentation.tracks[0][0].object.pose.position;
        places.emplace(place.x(), place.y());
      }
      count += clip.augmentations.size();
    }
  }
  CHECK(places.size() == count);
}

}  // namespace deft::test
