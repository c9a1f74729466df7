// Each task's own rule, on episodes that are acted out without physics.
#include <deft/kinematics.hpp>
#include <deft/tracking/acting.hpp>
#include <deft/tracking/in_hand.hpp>
#include <deft/tracking/tracking.hpp>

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

class Rehearsal {
 public:
  Rehearsal(const std::string& task, const std::string& demo)
      : task_(Task::from_recipe(catalog(), task, "fast", {"demos=[\"" + demo + "\"]"})),
        clip(*find_env<tracking::TrackingEnv>(task_.prototype())->episode().clip) {}

  [[nodiscard]] bool passes(const std::function<void(const Act&)>& change = {}) const {
    return tracking::act_out(task_, [&](const tracking::Episode& episode, State& state) {
             if (change) change({episode, state});
           }) == 1;
  }

 private:
  Task task_;

 public:
  const tracking::Clip& clip;
};

auto shifted_at_end(const Vec3& shift) {
  return [=](const Act& act) {
    if (act.ending()) act.object().position += shift;
  };
}

void rest_on_table_once(const Act& act) {
  if (act.episode.frame == act.episode.clip->lift_frame + 20)
    act.touch(Part::of_object(workcell::table));
}

}  // namespace

TEST_CASE("a peg must end 3 cm deep, within 1 cm of the reference") {
  const Rehearsal rehearsal("peg_insertion", GENERATE("peg_round", "peg_square"));
  CHECK(rehearsal.passes());
  CHECK(rehearsal.passes(shifted_at_end({0, 0, 0.005F})));
  CHECK(!rehearsal.passes(shifted_at_end({0, 0, 0.007F})));
  CHECK(!rehearsal.passes(shifted_at_end({0.011F, 0, 0})));
}

TEST_CASE("a rotation is 90 degrees within the hand, by the fingers and off the table") {
  const Rehearsal rehearsal("in_hand_rotation", GENERATE("brush_roll", "dial_turn"));
  const Vec3 turn = rotation_vector(tracking::InHandMotion::demonstrated(rehearsal.clip).turn);
  CHECK(turn.norm() >= radians(90));
  const auto short_by = [&](float angle) {
    return [=](const Act& act) {
      const Vec3 axis = act.episode.ahead(0).wrist.pose.orientation * turn.normalized();
      if (act.ending())
        act.object().orientation = rotation(axis, -radians(angle)) * act.object().orientation;
    };
  };
  CHECK(rehearsal.passes(short_by(29)));
  CHECK(!rehearsal.passes(short_by(31)));
  const auto wrist_turned = [](float angle) {
    return [=](const Act& act) {
      Quat& palm = act.state.links[act.episode.anatomy().hand.palm].pose.orientation;
      if (act.episode.frame == act.episode.clip->lift_frame + 20)
        palm = palm * rotation(Vec3::UnitX(), radians(angle));
    };
  };
  CHECK(rehearsal.passes(wrist_turned(13)));
  CHECK(!rehearsal.passes(wrist_turned(17)));
  CHECK(!rehearsal.passes(rest_on_table_once));
}

TEST_CASE(
    "a translation is 4 cm relative to the palm, so carrying the object there does not count") {
  const Rehearsal rehearsal("in_hand_translation", "block_draw_in");
  CHECK(tracking::InHandMotion::demonstrated(rehearsal.clip).shift.norm() >= 0.04F);
  CHECK(rehearsal.passes(shifted_at_end({0, 0.009F, 0})));
  CHECK(!rehearsal.passes(shifted_at_end({0, 0.011F, 0})));
  CHECK(!rehearsal.passes(rest_on_table_once));
  CHECK(!rehearsal.passes([](const Act& act) {
    const tracking::TrackFrame& lifted = act.episode.track()[act.episode.clip->lift_frame];
    const tracking::Anatomy& limb = act.episode.anatomy();
    if (act.episode.frame > act.episode.clip->lift_frame)
      act.state.links[limb.hand.palm].pose = act.object() * lifted.object.pose.inverse() *
                                             lifted.wrist.pose * limb.hand.wrist.inverse();
  }));
}

TEST_CASE("a handover is in the air, and ends with the second hand alone") {
  const Rehearsal rehearsal("handover", "bar_handover");
  CHECK(rehearsal.clip.scene.robot.joints.size() == 58);
  CHECK(rehearsal.passes());
  CHECK(!rehearsal.passes([](const Act& act) { act.pinch(0); }));
  CHECK(!rehearsal.passes([](const Act& act) { act.pinch(1); }));
  CHECK(!rehearsal.passes(rest_on_table_once));
  CHECK(!rehearsal.passes([](const Act& act) {
    if (act.ending()) act.state.contacts.pop_back();
  }));
}

TEST_CASE("a wipe needs the blade on the table for 80% of a stroke of over 20 cm") {
  const Rehearsal rehearsal("tool_use", GENERATE("squeegee_pull", "squeegee_push"));
  const Tool tool = rehearsal.clip.demo.tool.value_or(Tool{});
  const auto wiping = [](const Vec3& point, float length) {
    return [=](const Act& act) {
      const Vec3 carried = act.object().position - act.episode.track()[0].object.pose.position;
      if (act.episode.frame > act.episode.clip->lift_frame + 5 && carried.head<2>().norm() < length)
        act.touch(Part::of_object(workcell::table), act.object() * point);
    };
  };
  CHECK(rehearsal.passes(wiping(tool.ends[0], 0.195F)));
  CHECK(!rehearsal.passes(wiping(tool.ends[0], 0.175F)));
  CHECK(!rehearsal.passes());
  CHECK(!rehearsal.passes(wiping(Vec3::Zero(), 1)));  // Dragging the handle.
}

TEST_CASE("a strike is with the head, on the target's face, at 0.3 m/s") {
  const Rehearsal rehearsal("tool_use", "hammer_strike");
  const Tool tool = rehearsal.clip.demo.tool.value_or(Tool{});
  const auto striking = [](const Vec3& point, float speed, const Vec3& face = Vec3::UnitZ()) {
    return [=](const Act& act) {
      const Quat& target = act.episode.augmentation->fixtures[0].orientation;
      act.state.objects[workcell::object] = {act.object(), target * Vec3(0, 0, -speed)};
      if (act.episode.frame == act.episode.track().last() - 20)
        act.touch(Part::of_object(workcell::first_fixture), act.object() * point, target * face);
    };
  };
  CHECK(rehearsal.passes(striking(tool.ends[0], 0.31F)));
  CHECK(!rehearsal.passes(striking(tool.ends[0], 0.29F)));
  CHECK(!rehearsal.passes(striking(Vec3::Zero(), 1)));
  CHECK(!rehearsal.passes(striking(tool.ends[0], 1, Vec3::UnitX())));
  CHECK(!rehearsal.passes());
}

}  // namespace deft::test
