// A head is swung against a target.
#include <deft/solid.hpp>
#include <nlohmann/json.hpp>

#include "rules.hpp"

namespace deft::tracking {
namespace {

constexpr float least_speed = 0.3F;  // m/s

class Strike : public Copyable<Strike, Rule> {
 public:
  Strike(const Clip& clip, Tool tool) : tool_(std::move(tool)), target_(clip.fixture("target")) {
    const Pose& placed = clip.augmentations.front().fixtures[target_];
    const auto hits = [&](const Vec3& end) {
      return distance(clip.demo.fixtures[target_],
                      placed.to_local(clip.track()[blow_].object.pose * end))
                 .distance < tool_.radius;
    };
    for (blow_ = clip.lift_frame; std::ranges::none_of(tool_.ends, hits); ++blow_) {
      if (blow_ >= clip.track().last())
        clip.refuse("after the lift, the tool's head never reaches the target");
    }
  }

  void begin(const Episode& episode) override {
    best_ = episode.start >= blow_ ? least_speed : 0;
    speeds_ = {};
  }

  Status watch(const Episode& episode, const Judge& judge, const State& state) override {
    const BodyState& object = state.objects[workcell::object];
    const Vec3 outward = episode.augmentation->fixtures[target_].orientation * Vec3::UnitZ();
    const bool hitting = std::ranges::any_of(state.contacts, [&](const Contact& contact) {
      return works_on(tool_, workcell::first_fixture + target_, contact, state) &&
             contact.force_on(Part::of_object(workcell::object)).dot(outward) > 0 &&
             std::abs(contact.normal.dot(outward)) > 0.7F;
    });
    // The blow fell some time in the last step. A head that was slowing is taken to have gone on
    // slowing.
    if (hitting && was_held_)
      best_ = std::max(best_, std::min(speeds_[1], 2 * speeds_[1] - speeds_[0]));
    const Vec3 head = object.pose * Vec3((tool_.ends[0] + tool_.ends[1]) / 2);
    speeds_ = {speeds_[1], hitting ? 0 : -object.velocity_at(head).dot(outward)};
    was_held_ = judge.grasped() && judge.grip(0).pinching();
    const bool met = best_ >= least_speed;
    return {.met = met,
            .shaping = (ramp(best_, 0, 1.3F * least_speed) + (met ? 1.F : 0.F)) / 2,
            .detail = {speeds_[1], ramp(static_cast<float>(blow_ - episode.frame), -10, 30), 0}};
  }

  void report(Json& measures) const override { measures["strike_speed_m_s"] = best_; }

 private:
  Tool tool_;
  int target_;    // Among the fixtures.
  int blow_ = 0;  // The frame in which the reference strikes.
  std::array<float, 2>
      speeds_{};  // Of the head towards the target in the last two steps, oldest first.
  bool was_held_ = false;
  float best_ = 0;
};

}  // namespace

std::unique_ptr<Rule> make_strike_rule(const Clip& clip, const Tool& tool) {
  return std::make_unique<Strike>(clip, tool);
}

}  // namespace deft::tracking
