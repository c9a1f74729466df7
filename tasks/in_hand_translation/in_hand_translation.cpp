// Move an object within the hand.
#include <fmt/format.h>

#include <deft/tracking/in_hand.hpp>
#include <deft/tracking/tracking.hpp>
#include <nlohmann/json.hpp>

namespace deft::tracking {
namespace {

constexpr float tolerance = 0.01F;  // m

class Translation : public Copyable<Translation, Rule> {
 public:
  explicit Translation(const Context& context) {
    const Clip& clip = context.clip;
    // With less, leaving the object as it is would come close to passing.
    if (const float shift = InHandMotion::demonstrated(clip).shift.norm(); shift < 2 * tolerance) {
      clip.refuse(fmt::format("the object moves {:.0f} mm within the hand, and {:.0f} is the least",
                              1000 * shift, 2000 * tolerance));
    }
  }

  void begin(const Episode& episode) override { motion_.begin(episode); }

  Status watch(const Episode& episode, const Judge& judge, const State& state) override {
    if (!motion_.watch(episode, judge, state)) return {.met = false};
    return in_hand_status(judge, motion_.actual().shift - motion_.wanted().shift, tolerance);
  }

  void report(Json& measures) const override {
    measures["shift_m"] = motion_.actual().shift.norm();
  }

 private:
  InHandMotion motion_;
};

class InHandTranslation : public TrackingEnv {
 public:
  explicit InHandTranslation(const Context& context)
      : TrackingEnv(context,
                    {.task = "in_hand_translation",
                     .motion = Motion::pick_up,
                     .hands = 1,
                     .grasp = "fingers"},
                    make_rule<Translation>) {}
};

}  // namespace
}  // namespace deft::tracking

DEFT_TASK(in_hand_translation, deft::tracking::InHandTranslation);
