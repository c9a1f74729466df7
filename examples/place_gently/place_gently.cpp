// A task from demos: bring the object to where the demo leaves it, and never move it too fast.
#include <deft/tracking/tracking.hpp>

namespace {

using namespace deft::tracking;

class Gently : public deft::Copyable<Gently, Rule> {
 public:
  explicit Gently(const Context& context)
      : tolerance_(context.criterion("tolerance", 0.015, {0.001, 0.03})),
        reach_(context.options().number("reach", 0.02, {0.001, 1})),
        max_speed_(context.demo_keys().number("max_speed", 2, {0.01, 10})) {}

  void begin(const Episode& episode) override {
    goal_ = episode.track()[episode.track().last()].object.pose.position;
  }

  Status watch(const Episode& /*episode*/, const Judge& /*judge*/,
               const deft::State& state) override {
    const deft::BodyState& object = state.objects[deft::workcell::object];
    miss_ = (object.pose.position - goal_).norm();
    return {.met = miss_<tolerance_, .broken = object.velocity.norm()> max_speed_};
  }

  void reward(deft::Recorder& terms) const override {
    terms.put("near_goal", 1 / (1 + deft::square(miss_ / reach_)));
  }

  void report(deft::Json& measures) const override { measures["miss_m"] = miss_; }

 private:
  float tolerance_;  // m. It decides success, so it belongs to the protocol.
  float reach_;      // m. It only shapes the reward, so a recipe may set it.
  float max_speed_;  // m/s. Each demo may state its own.
  deft::Vec3 goal_ = deft::Vec3::Zero();
  float miss_ = 0;
};

class PlaceGently : public TrackingEnv {
 public:
  explicit PlaceGently(const Context& context)
      : TrackingEnv(context, {.task = "place_gently"}, make_rule<Gently>) {}
};

}  // namespace

DEFT_TASK(place_gently, PlaceGently);
