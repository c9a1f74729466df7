#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/tracking/acting.hpp>
#include <deft/tracking/tracking.hpp>

namespace deft::tracking {
namespace {

void pose_as_reference(const Episode& episode, State& state) {
  state.objects[workcell::object] = episode.ahead(0).object;
  state.contacts.clear();
  for (int hand = 0; hand < std::ssize(episode.clip->limbs); ++hand) {
    const Anatomy& limb = episode.clip->limbs[hand];
    const TrackFrame& frame = episode.for_hand(hand).ahead(0);
    std::ranges::copy(frame.joints, limb.own(state.joint_positions).begin());
    if (frame.holding == 0) continue;
    for (const Finger& finger : std::span(limb.hand.fingers).first(2))
      state.contacts.push_back({Part::of_object(workcell::object),
                                Part::of_link(limb.first_link + finger.pad), Vec3::Zero(),
                                Vec3::UnitZ(), Vec3::UnitZ()});
  }
  update_links(episode.clip->scene.robot, state);
}

}  // namespace

float act_out(const Task& task, const std::function<void(const Episode&, State&)>& change) {
  const std::unique_ptr<Env> env = task.prototype().clone();
  const auto* tracking = find_env<TrackingEnv>(*env);
  if (tracking == nullptr)
    throw InputError(
        fmt::format("task '{}' follows no demo, so it cannot be acted out", task.name()));
  State state;
  Dynamics dynamics;
  Random random;
  start_episode(*env, state, dynamics, random);
  do {
    Episode next = tracking->episode();
    ++next.frame;
    pose_as_reference(next, state);
    if (change) change(next, state);
  } while (env->advance(state, random) == Outcome::running);
  return env->score();
}

}  // namespace deft::tracking
