// The task follow, and what a rule of the user's own is given.
#include <deft/evaluation.hpp>
#include <deft/services/holds.hpp>
#include <deft/tracking/acting.hpp>
#include <deft/tracking/tracking.hpp>
#include <deft/trained_policy.hpp>

#include "support/demos.hpp"

namespace deft::test {
namespace {

Task follow(const std::vector<std::string>& demos) {
  return Task::from_recipe(catalog(), "follow", "fast", {"demos=" + Json(demos).dump()});
}

const tracking::Clip& clip_of(const Task& task) {
  return *find_env<tracking::TrackingEnv>(task.prototype())->episode().clip;
}

/// The score of an episode that goes as the reference does, but for the body's `offset` at its end.
float score_with(const Task& task, int object, const Vec3& offset) {
  return tracking::act_out(task, [&](const tracking::Episode& episode, State& state) {
    if (episode.frame == episode.track().last()) state.objects[object].pose.position += offset;
  });
}

}  // namespace

TEST_CASE("follow takes motions with no lift, which pick_up refuses, and judges them by the path") {
  const std::string demo = GENERATE("box_push", "box_tilt", "cube_put_down");
  CAPTURE(demo);
  const Task task = follow({demo});
  CHECK_FALSE(clip_of(task).needs_grasp);
  CHECK(score_with(task, workcell::object, {0, 0.029F, 0}) == 1);
  CHECK(score_with(task, workcell::object, {0, 0.031F, 0}) == 0);
  CHECK(tracking::act_out(task, [](const tracking::Episode& episode, State& state) {
          state.objects[workcell::object] = episode.track()[0].object;
        }) == 0);
  if (demo == "cube_put_down") return;
  CHECK_THAT(refusal([&] {
               Task::from_recipe(catalog(), "pick_up", "fast", {"demos=[\"" + demo + "\"]"});
             }),
             ContainsSubstring("the task follow takes any motion"));
}

TEST_CASE("follow asks for a grasp where the demo lifts, with one hand or two") {
  const Task task = follow({GENERATE("cube_lift", "bar_handover")});
  CHECK(clip_of(task).needs_grasp);
  CHECK(tracking::act_out(task) == 1);
  CHECK(tracking::act_out(
            task, [](const auto& /*episode*/, State& state) { state.contacts.clear(); }) == 0);
}

TEST_CASE("a hand holds from when it moves the object until it lets go") {
  const Demo push = load_demo("box_push");
  const std::vector<Hold> holds = find_holds(push, 0);
  REQUIRE(holds.size() == 1);
  // The script approaches and closes for 1.4 s, and then pushes for 1.6 s, easing in and out.
  CHECK(holds[0].first / demo_rate == near(1.65, 0.2));
  CHECK(holds[0].last / demo_rate == near(2.75, 0.2));
  CHECK(find_holds(load_demo("cube_put_down"), 0).at(0).first == 0);
}

TEST_CASE("follow refuses a demo that doing nothing would pass, and demos of two robots") {
  const TemporaryFolder folder;
  Json nudge = read_json(find_demos(catalog(), "box_push").front());
  nudge["script"]["path"][0]["offset"] = {0.04, 0, 0};
  write_json(folder / "demo.json", nudge);
  CHECK_THAT(refusal([&] { follow({folder.path()}); }),
             ContainsSubstring("doing nothing would pass it") && ContainsSubstring("40 mm"));
  CHECK_THAT(refusal([&] { follow({"cube_lift", "bar_handover"}); }),
             ContainsSubstring("train them apart"));
}

TEST_CASE("every body of a demo is tracked") {
  const TemporaryFolder folder;
  Json demo = recorded_cube();
  demo["other_bodies"] = {{{"name", "plate"}, {"box", {0.1, 0.1, 0.02}}}};
  for (Json& frame : demo["frames"])
    frame["other_bodies"] = {{{"position", {0.1, 0.3, 0.01}}, {"quaternion_wxyz", {1, 0, 0, 0}}}};
  write_json(folder / "demo.json", demo);
  const Task task = follow({folder.path()});
  REQUIRE(clip_of(task).bodies.size() == 2);
  const int plate = clip_of(task).bodies[1].object;
  CHECK(score_with(task, plate, {0.02F, 0, 0}) == 1);
  CHECK(score_with(task, plate, {0.04F, 0, 0}) == 0);

  demo["frames"].back()["other_bodies"][0]["position"][0] = 0.15;
  write_json(folder / "demo.json", demo);
  CHECK_THAT(refusal([&] { follow({folder.path()}); }), ContainsSubstring("\"plate\" moves"));
}

TEST_CASE("recorded motions with no lift, or that put the object down, can be followed") {
  const Task task = follow({data(
      GENERATE("demos/taco_box_tilt_20231104_010_left", "demos/dexycb_foam_brick_s01_153322"))});
  CHECK(tracking::act_out(task) == 1);
}

TEST_CASE("the shipped policy of follow scores as documented") {
  const TrainedPolicy shipped(catalog(), read_policy(catalog(), "follow"));
  CHECK(
      evaluate(shipped.task(), shipped.policy(), {"simd", 192}).at("success_rate").get<double>() >=
      0.95);
}

}  // namespace deft::test
