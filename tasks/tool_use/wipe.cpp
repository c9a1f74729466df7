// A blade is drawn along the table.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "rules.hpp"

namespace deft::tracking {
namespace {

constexpr float blade_gap = 0.005F;  // The most that either end of a blade in contact is raised, m.
constexpr float least_stroke = 0.05F;
constexpr float least_travel = 0.9F;  // Shares of the reference's stroke.
constexpr float least_contact = 0.8F;

class Wipe : public Copyable<Wipe, Rule> {
 public:
  /// The stroke is the longest straight move that the reference makes with the blade down.
  Wipe(const Clip& clip, Tool tool) : tool_(std::move(tool)), table_height_(clip.table_height()) {
    const Track& track = clip.track();
    for (int frame = clip.lift_frame, lowered = frame; frame <= track.last(); ++frame) {
      if (height(track[frame].object.pose) > blade_gap / 2) {
        lowered = frame + 1;
      } else if (const float length =
                     (middle(track[frame].object.pose) - middle(track[lowered].object.pose)).norm();
                 length > length_) {
        length_ = length;
        first_ = lowered;
        last_ = frame;
      }
    }
    if (length_ < least_stroke) {
      clip.refuse(
          fmt::format("after the lift, the tool's edge moves {:.0f} mm along the table, and {:.0f} "
                      "is the least",
                      1000 * length_, 1000 * least_stroke));
    }
  }

  void begin(const Episode& episode) override {
    origin_ = middle(episode.track()[first_].object.pose);
    direction_ = (middle(episode.track()[last_].object.pose) - origin_) / length_;
    const float done = along(episode.track()[std::clamp(episode.start, first_, last_)].object.pose);
    reached_ = travelled_ = wiped_ = done;
  }

  Status watch(const Episode& episode, const Judge& judge, const State& state) override {
    const Pose& pose = state.objects[workcell::object].pose;
    const float raised = height(pose);
    const float at = along(pose);
    const bool wiping = judge.grasped() && judge.grip(0).pinching() && raised < blade_gap &&
                        std::ranges::any_of(
                            state.contacts,
                            [&](const Contact& contact) {
                              return works_on(tool_, workcell::table, contact, state);
                            });
    // Only new ground counts, so scrubbing to and fro earns nothing.
    const float advance = std::max(0.F, at - reached_);
    if (episode.frame <= first_) {
      reached_ = at;
    } else {
      reached_ += advance;
      travelled_ += advance;
      wiped_ += wiping ? advance : 0;
    }
    const bool met = travelled_ >= least_travel * length_ && wiped_ >= least_contact * length_;
    const float down = ((wiping ? 1.F : 0.F) + 1 / (1 + square(raised / blade_gap))) / 2;
    const float after = (wiped_ / length_ + (met ? 1.F : 0.F)) / 2;
    return {.met = met,
            .shaping = episode.frame < first_   ? 0
                       : episode.frame <= last_ ? down
                                                : after,
            .detail = {wiped_, reached_ - wiped_, std::min(raised, 0.03F)}};
  }

  void report(Json& measures) const override {
    measures.update({{"stroke_m", travelled_}, {"wiped_m", wiped_}});
  }

 private:
  [[nodiscard]] Vec3 middle(const Pose& pose) const {
    return (pose * Vec3((tool_.ends[0] + tool_.ends[1]) / 2)).cwiseProduct(Vec3(1, 1, 0));
  }
  /// Of the blade's higher end.
  [[nodiscard]] float height(const Pose& pose) const {
    return std::max((pose * tool_.ends[0]).z(), (pose * tool_.ends[1]).z()) - table_height_;
  }
  [[nodiscard]] float along(const Pose& pose) const {
    return std::clamp((middle(pose) - origin_).dot(direction_), 0.F, length_);
  }

  Tool tool_;
  float table_height_;
  int first_ = 0;  // The stroke's frames.
  int last_ = 0;
  float length_ = 0;
  Vec3 origin_, direction_;
  float reached_ = 0;  // The furthest point along the stroke so far, m.
  float travelled_ = 0;
  float wiped_ = 0;
};

}  // namespace

std::unique_ptr<Rule> make_wipe_rule(const Clip& clip, const Tool& tool) {
  return std::make_unique<Wipe>(clip, tool);
}

}  // namespace deft::tracking
