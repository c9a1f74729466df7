// Turn an object within the hand, with the wrist held still.
#include <fmt/format.h>

#include <deft/tracking/in_hand.hpp>
#include <deft/tracking/tracking.hpp>
#include <nlohmann/json.hpp>

namespace deft::tracking {
namespace {

constexpr float tolerance = radians(30);
constexpr float most_wrist_turn = radians(15);

float angle_of(const Quat& turn) { return rotation_vector(turn).norm(); }

class Rotation : public Copyable<Rotation, Rule> {
 public:
  explicit Rotation(const Context& context) {
    const Clip& clip = context.clip;
    // With less, leaving the object as it is would come close to passing.
    if (const float angle = angle_of(InHandMotion::demonstrated(clip).turn);
        angle < 1.5F * tolerance) {
      clip.refuse(
          fmt::format("the object turns {:.0f} degrees within the hand, and {:.0f} is the least",
                      degrees(angle), degrees(1.5F * tolerance)));
    }
    const Track& track = clip.track();
    for (int frame = clip.lift_frame; frame <= track.last(); ++frame) {
      if (track[frame].wrist.pose.orientation.angularDistance(
              track[clip.lift_frame].wrist.pose.orientation) > most_wrist_turn)
        clip.refuse(fmt::format("the wrist turns over {:.0f} degrees after the lift",
                                degrees(most_wrist_turn)));
    }
  }

  void begin(const Episode& episode) override { motion_.begin(episode); }

  Status watch(const Episode& episode, const Judge& judge, const State& state) override {
    if (!motion_.watch(episode, judge, state)) return {.met = false};
    const Vec3 error = rotation_vector(motion_.actual().turn * motion_.wanted().turn.conjugate());
    Status status = in_hand_status(judge, error, tolerance);
    status.broken = status.broken || motion_.wrist_turn() > most_wrist_turn;
    return status;
  }

  void report(Json& measures) const override {
    measures["turn_degrees"] = degrees(angle_of(motion_.actual().turn));
    measures["wrist_turn_degrees"] = degrees(motion_.wrist_turn());
  }

 private:
  InHandMotion motion_;
};

class InHandRotation : public TrackingEnv {
 public:
  explicit InHandRotation(const Context& context)
      : TrackingEnv(
            context,
            {.task = "in_hand_rotation", .motion = Motion::pick_up, .hands = 1, .grasp = "fingers"},
            make_rule<Rotation>) {}
};

}  // namespace
}  // namespace deft::tracking

DEFT_TASK(in_hand_rotation, deft::tracking::InHandRotation);
