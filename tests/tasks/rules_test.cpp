// Each task's own rule, on episodes that are acted out without physics.
#include <deft/kinematics.hpp>
#include <deft/task.hpp>
#include <deft/tracking/in_hand.hpp>

#include "support/support.hpp"

namespace deft::test {
namespace {

/// One step of an acted episode. It starts as the reference has it, with a pinch by each holding
/// hand.
struct Act {
  const tracking::Episode& episode;
  State& state;

  [[nodiscard]] Pose& object() const { return state.objects[workcell::object].pose; }
  [[nodiscard]] bool ending() const { return episode.frame >= episode.track().last(); }
  void touch(Part part, const Vec3& position = Vec3::Zero(),
             const Vec3& outward = Vec3::UnitZ()) const {
    state.contacts.push_back({Part::of_object(workcell::object), part, position, outward, outward});
  }
  void pinch(int hand) const {
    const tracking::Anatomy& limb = episode.clip->limbs[hand];
    for (const int finger : {0, 1})
      touch(Part::of_link(limb.first_link + limb.hand.fingers[finger].pad));
  }
};

class Stage {
 public:
  Stage(const std::string& task, const std::string& demo)
      : task_(Task::from_recipe(catalog(), task, "fast", {"demos=[\"" + demo + "\"]"})),
        clip(tracking::prepare_clips({catalog(), Options(Json{{"demos", {demo}}})},
                                     {.hands = task == "handover" ? 2 : 1,
                                      .grasp = task.starts_with("in_hand") ? "fingers" : "calm"})
                 .front()) {}

  [[nodiscard]] bool passes(const std::function<void(const Act&)>& change = [](const Act& /*act*/) {
  }) const {
    const auto env = task_.prototype().clone();
    State state;
    Dynamics dynamics;
    Random random;
    start_episode(*env, state, dynamics, random);
    const auto take = std::ranges::find_if(clip.takes, [&](const tracking::Take& one) {
      return std::ranges::equal(one.tracks[0][0].joints, clip.limbs[0].own(state.joint_positions));
    });
    REQUIRE(take != clip.takes.end());
    tracking::Episode episode{.clip = &clip, .take = &*take};
    const Act act{episode, state};
    do {
      ++episode.frame;
      state.contacts.clear();
      for (int hand = 0; const tracking::Anatomy& limb : clip.limbs) {
        const tracking::TrackFrame& frame = take->tracks[hand][episode.frame];
        std::ranges::copy(frame.joints, limb.own(state.joint_positions).begin());
        if (frame.holding > 0) act.pinch(hand);
        ++hand;
      }
      update_links(clip.scene.robot, state);
      state.objects[workcell::object] = episode.ahead(0).object;
      change(act);
    } while (env->advance(state, random) == Outcome::running);
    return env->score() == 1;
  }

 private:
  Task task_;

 public:
  tracking::Clip clip;
};

auto shifted_at_end(const Vec3& shift) {
  return [=](const Act& act) {
    if (act.ending()) act.object().position += shift;
  };
}

void rest_on_table_once(const Act& act) {
  if (act.episode.frame == act.episode.clip->aloft + 20)
    act.touch(Part::of_object(workcell::table));
}

}  // namespace

TEST_CASE("a peg must end 3 cm deep, within 1 cm of the reference") {
  const Stage stage("peg_insertion", GENERATE("peg_round", "peg_square"));
  CHECK(stage.passes());
  CHECK(stage.passes(shifted_at_end({0, 0, 0.005F})));
  CHECK(!stage.passes(shifted_at_end({0, 0, 0.007F})));
  CHECK(!stage.passes(shifted_at_end({0.011F, 0, 0})));
}

TEST_CASE("a rotation is 90 degrees within the hand, by the fingers and off the table") {
  const Stage stage("in_hand_rotation", GENERATE("brush_roll", "dial_turn"));
  const Vec3 turn = rotation_vector(tracking::InHandMotion::demonstrated(stage.clip).turn);
  CHECK(turn.norm() >= radians(90));
  const auto short_by = [&](float angle) {
    return [=](const Act& act) {
      const Vec3 axis = act.episode.ahead(0).wrist.pose.orientation * turn.normalized();
      if (act.ending())
        act.object().orientation = rotation(axis, -radians(angle)) * act.object().orientation;
    };
  };
  CHECK(stage.passes(short_by(29)));
  CHECK(!stage.passes(short_by(31)));
  const auto wrist_turned = [](float angle) {
    return [=](const Act& act) {
      Quat& palm = act.state.links[act.episode.anatomy().hand.palm].pose.orientation;
      if (act.episode.frame == act.episode.clip->aloft + 20)
        palm = palm * rotation(Vec3::UnitX(), radians(angle));
    };
  };
  CHECK(stage.passes(wrist_turned(13)));
  CHECK(!stage.passes(wrist_turned(17)));
  CHECK(!stage.passes(rest_on_table_once));
}

TEST_CASE(
    "a translation is 4 cm relative to the palm, so carrying the object there does not count") {
  const Stage stage("in_hand_translation", "block_draw_in");
  CHECK(tracking::InHandMotion::demonstrated(stage.clip).shift.norm() >= 0.04F);
  CHECK(stage.passes(shifted_at_end({0, 0.009F, 0})));
  CHECK(!stage.passes(shifted_at_end({0, 0.011F, 0})));
  CHECK(!stage.passes(rest_on_table_once));
  CHECK(!stage.passes([](const Act& act) {
    const tracking::TrackFrame& aloft = act.episode.track()[act.episode.clip->aloft];
    const tracking::Anatomy& limb = act.episode.anatomy();
    if (act.episode.frame > act.episode.clip->aloft)
      act.state.links[limb.hand.palm].pose =
          act.object() * aloft.object.pose.inverse() * aloft.wrist.pose * limb.hand.wrist.inverse();
  }));
}

TEST_CASE("a handover is in the air, and ends with the second hand alone") {
  const Stage stage("handover", "bar_handover");
  CHECK(stage.clip.scene.robot.joints.size() == 58);
  CHECK(stage.passes());
  CHECK(!stage.passes([](const Act& act) { act.pinch(0); }));
  CHECK(!stage.passes([](const Act& act) { act.pinch(1); }));
  CHECK(!stage.passes(rest_on_table_once));
  CHECK(!stage.passes([](const Act& act) {
    if (act.ending()) act.state.contacts.pop_back();
  }));
}

TEST_CASE("a wipe needs the blade on the table for 80% of a stroke of over 20 cm") {
  const Stage stage("tool_use", GENERATE("squeegee_pull", "squeegee_push"));
  const Tool tool = stage.clip.demo.tool.value_or(Tool{});
  const auto wiping = [](const Vec3& point, float length) {
    return [=](const Act& act) {
      const Vec3 carried = act.object().position - act.episode.track()[0].object.pose.position;
      if (act.episode.frame > act.episode.clip->aloft + 5 && carried.head<2>().norm() < length)
        act.touch(Part::of_object(workcell::table), act.object() * point);
    };
  };
  CHECK(stage.passes(wiping(tool.ends[0], 0.195F)));
  CHECK(!stage.passes(wiping(tool.ends[0], 0.175F)));
  CHECK(!stage.passes());
  CHECK(!stage.passes(wiping(Vec3::Zero(), 1)));  // Dragging the handle.
}

TEST_CASE("a strike is with the head, on the target's face, at 0.3 m/s") {
  const Stage stage("tool_use", "hammer_strike");
  const Tool tool = stage.clip.demo.tool.value_or(Tool{});
  const auto striking = [](const Vec3& point, float speed, const Vec3& face = Vec3::UnitZ()) {
    return [=](const Act& act) {
      const Quat& target = act.episode.take->fixtures[0].orientation;
      act.state.objects[workcell::object] = {act.object(), target * Vec3(0, 0, -speed)};
      if (act.episode.frame == act.episode.track().last() - 20)
        act.touch(Part::of_object(workcell::first_fixture), act.object() * point, target * face);
    };
  };
  CHECK(stage.passes(striking(tool.ends[0], 0.31F)));
  CHECK(!stage.passes(striking(tool.ends[0], 0.29F)));
  CHECK(!stage.passes(striking(Vec3::Zero(), 1)));
  CHECK(!stage.passes(striking(tool.ends[0], 1, Vec3::UnitX())));
  CHECK(!stage.passes());
}

}  // namespace deft::test
