// Pick a peg up and seat it in a hole.
#include <fmt/format.h>

#include <deft/solid.hpp>
#include <deft/tracking/tracking.hpp>
#include <nlohmann/json.hpp>

namespace deft::tracking {
namespace {

constexpr float least_depth = 0.03F;  // m
constexpr float tolerance = 0.01F;

class Insertion : public Copyable<Insertion, Rule> {
 public:
  explicit Insertion(const Context& context) : hole_(context.clip.fixture("hole")) {
    const Clip& clip = context.clip;
    const Pose seated = clip.demo.fixtures[hole_].pose.inverse() * clip.demo.frames.back().object;
    if (const float depth = -lowest_point(clip.object(), seated); depth < least_depth) {
      clip.refuse(fmt::format("the object ends {:.0f} mm into the hole, and {:.0f} is the least",
                              1000 * depth, 1000 * least_depth));
    }
    tip_ = seated.to_local({0, 0, lowest_point(clip.object(), seated)});
    if (std::abs(distance(clip.object(), tip_).distance) > tolerance)
      clip.refuse("the object ends beside the hole, not in it");
  }

  Status watch(const Episode& episode, const Judge& judge, const State& state) override {
    const Pose to_hole = episode.augmentation->fixtures[hole_].inverse();
    const Pose at = to_hole * state.objects[workcell::object].pose;
    const Vec3 tip = at * tip_;
    const Vec3 wanted = to_hole * (episode.ahead(0).object.pose * tip_);
    depth_ = tip.head<2>().norm() < tolerance ? -lowest_point(episode.clip->object(), at) : 0;
    const float lined_up = 1 / (1 + (tip - wanted).head<2>().squaredNorm() / square(0.004F));
    return {
        .met = depth_ >= least_depth && judge.position_error() < tolerance,
        .shaping = (lined_up + ramp(depth_, 0, 0.008F) + ramp(depth_, 0, 1.1F * least_depth)) / 3,
        .detail = episode.ahead(0).wrist.pose.orientation.conjugate() *
                  (to_hole.orientation.conjugate() * (tip - wanted))};
  }

  void report(Json& measures) const override { measures["depth_m"] = depth_; }

 private:
  int hole_;  // Among the fixtures.
  Vec3 tip_;  // The point of the object that ends deepest on the hole's axis.
  float depth_ = 0;
};

class PegInsertion : public TrackingEnv {
 public:
  explicit PegInsertion(const Context& context)
      : TrackingEnv(context, {.task = "peg_insertion", .motion = Motion::pick_up, .hands = 1},
                    make_rule<Insertion>) {}
};

}  // namespace
}  // namespace deft::tracking

DEFT_TASK(peg_insertion, deft::tracking::PegInsertion);
