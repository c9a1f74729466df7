#include "demo_checks.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/holds.hpp>
#include <deft/tracking/judge.hpp>

#include "protocol.hpp"

namespace deft::tracking {
namespace {

/// A demo that barely lifts its object could never pass the Grasp stage, m.
constexpr float least_demo_lift = least_lift + 0.01F;

bool stays_still(const Demo& demo, int body) {
  // What a recording's noise may amount to.
  constexpr float most_shift = 0.01F;  // m
  constexpr float most_turn = radians(8);
  const Pose& start = demo.frames.front().body(body);
  return std::ranges::all_of(demo.frames, [&](const DemoFrame& frame) {
    return (frame.body(body).position - start.position).norm() < most_shift &&
           frame.body(body).orientation.angularDistance(start.orientation) < most_turn;
  });
}

bool puts_two_tips_on(const Demo& alone) {
  constexpr float touching = 0.02F;  // m
  return std::ranges::any_of(alone.frames, [&](const DemoFrame& frame) {
    int tips = 0;
    for (int finger = 0; finger < human_fingers; ++finger)
      tips += tip_distance(frame, alone.object, finger) < touching ? 1 : 0;
    return tips >= 2;
  });
}

/// The verdict on an episode in which all stays as it starts, with the object `misplaced`.
Judge judge_idling(const Clip& clip, const Rule& rule, const Vec3& misplaced) {
  Episode episode{.clip = &clip, .augmentation = clip.augmentations.data()};
  State state(clip.scene);
  Dynamics dynamics(clip.scene);
  Random random;
  episode.set_up(state, dynamics, random);
  state.objects[workcell::object].pose = Pose{misplaced} * episode.wanted_pose(0);
  update_links(clip.scene.robot, state);
  const auto bear = [&](Part part) {
    state.contacts.push_back({Part::of_object(workcell::object), part,
                              state.objects[workcell::object].pose.position, Vec3::UnitZ(),
                              Vec3::Zero()});
  };
  if (clip.demo.starts_in_hand) {
    for (const Finger& finger : episode.anatomy().hand.fingers)
      bear(Part::of_link(episode.anatomy().first_link + finger.pad));
  } else {
    bear(Part::of_object(workcell::table));
  }
  Judge judge(rule);
  judge.begin(episode, state);
  while (episode.frame < episode.track().last() + final_hold && !judge.strayed()) {
    ++episode.frame;
    judge.watch(episode, state);
  }
  return judge;
}

}  // namespace

void screen_demo(const Demo& demo, const TaskSpec& spec, int hands) {
  const auto refusal = [&](const std::string& cause) {
    return InputError(demo.source.string() + ": " + cause);
  };
  if (demo.hand_count() != hands) {
    if (spec.hands == 0)
      throw refusal(fmt::format(
          "it has {}, and the first demo has {}; one policy drives one robot, so train them apart",
          hands == 1 ? "two hands" : "one hand", hands == 1 ? "one" : "two"));
    throw refusal(demo.hand_count() == 1 ? "it has one hand, and this task needs two"
                                         : "it has two hands, and this task takes one");
  }
  if (!demo.has_object())
    throw refusal("it has no object, so it can be retargeted and played but not learnt");
  for (int body = 1; body < demo.body_count(); ++body) {
    if (!stays_still(demo, body))
      throw refusal(fmt::format(
          R"(its body "{}" moves, and training simulates one free body; other bodies must stand still)",
          demo.body(body).name));
  }
}

bool lifts(const Demo& demo) { return highest_lift(demo) >= least_demo_lift; }

void require_pick_up(const Clip& clip) {
  const char* way_out = "the task follow takes any motion";
  if (!lifts(clip.demo)) {
    clip.refuse(fmt::format(
        "not a pick-up: the object rises {:.0f} mm off the table, and {:.0f} is the least; {}",
        1000 * highest_lift(clip.demo), 1000 * least_demo_lift, way_out));
  }
  for (int hand = 0; hand < clip.demo.hand_count(); ++hand) {
    if (!puts_two_tips_on(clip.demo.of_hand(hand)))
      clip.refuse(
          fmt::format("two fingertips of a hand are never within 2 cm of the object; {}", way_out));
  }
}

void require_effort(const Clip& clip, const Rule& rule) {
  bool passes = judge_idling(clip, rule, Vec3::Zero()).succeeded_relaxed();
  for (const double x : {-standard_misplacement, standard_misplacement}) {
    for (const double y : {-standard_misplacement, standard_misplacement})
      passes =
          passes || judge_idling(clip, rule, Eigen::Vector3d(x, y, 0).cast<float>()).succeeded();
  }
  if (!passes) return;
  const std::vector<Pose>& path = clip.reference.object;
  float farthest = 0;
  float most_turn = 0;
  for (const Pose& pose : path) {
    farthest = std::max(farthest, (pose.position - path.front().position).norm());
    most_turn =
        std::max(most_turn, clip.bodies[0].angle(pose.orientation, path.front().orientation));
  }
  clip.refuse(fmt::format(
      "doing nothing would pass it: the object moves at most {:.0f} mm, turns at most {:.0f} "
      "degrees (its own symmetry aside) and ends {:.0f} mm from its start. It must be lifted "
      "{:.0f} "
      "mm, turn {:.0f} degrees, or end over {:.0f} mm away",
      1000 * farthest, degrees(most_turn),
      1000 * (path.back().position - path.front().position).norm(), 1000 * least_demo_lift,
      degrees(Judge::stray_angle), 1000 * Judge::relaxed_tolerance));
}

}  // namespace deft::tracking
