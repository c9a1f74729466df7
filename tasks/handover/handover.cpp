// One hand picks an object up; the other takes it in the air and ends holding it alone.
#include <deft/solid.hpp>
#include <deft/tracking/tracking.hpp>

namespace deft::tracking {
namespace {

constexpr int giver = 0;
constexpr int taker = 1;

class Exchange : public Copyable<Exchange, Rule> {
 public:
  explicit Exchange(const Context& context) {
    const Clip& clip = context.clip;
    const std::vector<Track>& tracks = clip.augmentations.front().tracks;
    const int last = clip.track().last();
    if (tracks[giver][last].holding > 0 || tracks[taker][last].holding < 1)
      clip.refuse("not a handover: the second hand does not end holding the object alone");
    if (tracks[taker].first_contact() <= clip.lift_frame)
      clip.refuse(
          "not a handover: the second hand touches the object before the first has lifted it");
    for (int frame = clip.lift_frame; frame <= last; ++frame) {
      if (lowest_point(clip.object(), clip.track()[frame].object.pose) <
          clip.table_height() + least_lift / 2)
        clip.refuse("not a handover in the air: the object comes back to the table");
    }
  }

  Status watch(const Episode& episode, const Judge& judge, const State& /*state*/) override {
    const bool broken = judge.grasped() ? judge.supported() : judge.grip(taker).in_contact;
    const bool alone = judge.grip(taker).pinching() && !judge.grip(giver).in_contact;
    const bool due = judge.grasped() && episode.first_track()[episode.frame].holding == 0;
    return {.met = alone, .broken = broken, .shaping = alone && due ? 1.F : 0.F};
  }
};

class Handover : public TrackingEnv {
 public:
  explicit Handover(const Context& context)
      : TrackingEnv(context, {.task = "handover", .motion = Motion::pick_up, .hands = 2},
                    make_rule<Exchange>) {}
};

}  // namespace
}  // namespace deft::tracking

DEFT_TASK(handover, deft::tracking::Handover);
