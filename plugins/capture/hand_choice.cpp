#include "hand_choice.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <map>

#include "holding.hpp"

namespace deft::capture {
namespace {

/// A hand that looks like the other side's is that one, or has its thumb wrongly placed.
constexpr float least_likeness = 0.25F;
constexpr const char* choose = "choose one with --set hand=right or --set hand=left";

float likeness(const HandSighting& hand, bool left) {
  return left ? 1 - hand.rightness : hand.rightness;
}

Capture without_hands(const Footage& footage, Span span, bool left) {
  Capture capture{.left = left, .camera = footage.camera};
  for (int index = span.first; index <= span.last; ++index)
    capture.frames.push_back({footage.frames[index].seconds, {}, footage.frames[index].object});
  return capture;
}

Eigen::AlignedBox2f extent_of(const HandSighting& hand) {
  Eigen::AlignedBox2f box;
  for (const Pixel& pixel : hand.pixels.value_or(HandPixels{})) box.extend(pixel);
  return box;
}

/// One hand's sightings by frame, while it stays in view.
struct Tracklet {
  std::map<int, const HandSighting*> sightings;
  int handling = 0;  ///< Frames in which it has the object.

  [[nodiscard]] float mean_likeness(bool left) const {
    float sum = 0;
    for (const auto& [frame, hand] : sightings) sum += likeness(*hand, left);
    return sum / static_cast<float>(sightings.size());
  }
};

std::vector<Tracklet> link_hands(const Footage& footage, Span span) {
  std::vector<Tracklet> tracklets;
  for (int index = span.first; index <= span.last; ++index) {
    for (const HandSighting& hand : footage.frames[index].hands) {
      const Eigen::AlignedBox2f box = extent_of(hand);
      const auto distance = [&](const Tracklet& tracklet) {
        const auto& [frame, last] = *tracklet.sightings.rbegin();
        return frame == index || Span{frame, index}.seconds(footage) > max_demo_gap + 1e-3
                   ? unlimited
                   : (extent_of(*last).center() - box.center()).norm();
      };
      const auto nearest = std::ranges::min_element(tracklets, {}, distance);
      const bool continues =
          nearest != tracklets.end() && distance(*nearest) < 0.7F * box.sizes().norm();
      (continues ? *nearest : tracklets.emplace_back()).sightings[index] = &hand;
    }
  }
  return tracklets;
}

/// A hand that only lies behind the object in the picture stays when the object goes.
bool has_object(const Footage& footage, const Tracklet& tracklet, int frame, const Object& object) {
  constexpr int frames_compared = 5;
  constexpr float slip = 0.01F;  // m
  const std::optional<ObjectSighting>& seen = footage.frames[frame].object;
  const HandSighting& hand = *tracklet.sightings.at(frame);
  if (!seen || !looks_touching(hand, footage.camera, object, seen->pose)) return false;
  const auto& [before, hand_before] = *tracklet.sightings.lower_bound(frame - frames_compared);
  const Pose seen_before = footage.frames[before].object.value_or(*seen).pose;
  const Pinhole& camera = footage.camera;
  const Pixel moved = camera.project(seen->pose.position) - camera.project(seen_before.position);
  const Pixel hand_moved = extent_of(hand).center() - extent_of(*hand_before).center();
  return (hand_moved - moved).norm() <
         0.7F * moved.norm() + slip * camera.focal.mean() / seen->pose.position.z();
}

}  // namespace

Capture with_only_hand(const Footage& footage, Span span, const std::string& side) {
  const auto frames = std::span(footage.frames).subspan(span.first, span.last - span.first + 1);
  int with_any = 0;
  int with_two = 0;
  float rightness = 0;
  for (const Footage::Frame& frame : frames) {
    if (frame.hands.empty()) continue;
    ++with_any;
    with_two += frame.hands.size() > 1 ? 1 : 0;
    rightness += frame.hands.front().rightness;
  }
  if (side == "auto" && 5 * with_two > with_any)
    throw InputError(
        fmt::format("two hands are in {} of its {} frames; {}", with_two, frames.size(), choose));
  const bool left = side == "auto" ? 2 * rightness < static_cast<float>(with_any) : side == "left";
  Capture capture = without_hands(footage, span, left);
  int chosen = 0;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    if (frames[index].hands.empty()) continue;
    const HandSighting& best = *std::ranges::max_element(
        frames[index].hands, {}, [&](const HandSighting& hand) { return likeness(hand, left); });
    if (likeness(best, left) < least_likeness) continue;
    capture.frames[index].hand = best;
    ++chosen;
  }
  if (10 * chosen < with_any)
    throw InputError(fmt::format("it shows no {} hand, only the other", side));
  return capture;
}

Capture with_handling_hand(const Footage& footage, Span span, const std::vector<Span>& motions,
                           const Object& object, const std::string& side) {
  constexpr int fewest_frames = 4;
  // A hand may be seen only as it takes the object or lets go, and be hidden in between.
  const auto in_motion = [&](int frame) {
    return std::ranges::any_of(motions, [&](Span motion) {
      return Span{footage.after(motion.first, -max_demo_gap),
                  footage.after(motion.last, max_demo_gap)}
          .contains(frame);
    });
  };
  std::vector<Tracklet> tracklets = link_hands(footage, span);
  for (Tracklet& tracklet : tracklets) {
    for (const auto& [frame, hand] : tracklet.sightings)
      tracklet.handling += in_motion(frame) && has_object(footage, tracklet, frame, object) ? 1 : 0;
  }
  const std::string when =
      fmt::format("from {:.1f} to {:.1f} s", footage.frames[motions.front().first].seconds,
                  footage.frames[motions.back().last].seconds);
  std::erase_if(tracklets, [](const Tracklet& one) { return one.handling < fewest_frames; });
  if (tracklets.empty())
    throw InputError("the object moves " + when + ", but no hand is seen on it");
  std::erase_if(tracklets, [&](const Tracklet& one) {
    return side != "auto" && one.mean_likeness(side == "left") < least_likeness;
  });
  if (tracklets.empty())
    throw InputError(
        fmt::format("it shows no {} hand on the object {}, only the other", side, when));
  std::ranges::stable_sort(tracklets, std::greater(), &Tracklet::handling);

  Tracklet chosen;
  for (const Tracklet& tracklet : tracklets) {
    const auto shared = std::ranges::count_if(tracklet.sightings, [&](const auto& sighting) {
      return chosen.sightings.contains(sighting.first);
    });
    if (shared < fewest_frames) {
      chosen.sightings.insert(tracklet.sightings.begin(), tracklet.sightings.end());
      chosen.handling += tracklet.handling;
    } else if (side == "auto" &&
               4 * std::min<long>(shared, tracklet.handling) > 3L * chosen.handling) {
      throw InputError(fmt::format("two hands are on the object {}; {}", when, choose));
    }
  }
  const bool left = side == "auto" ? chosen.mean_likeness(true) > 0.5F : side == "left";
  Capture capture = without_hands(footage, span, left);
  for (const auto& [frame, hand] : chosen.sightings) {
    if (likeness(*hand, left) >= least_likeness) capture.frames[frame - span.first].hand = *hand;
  }
  return capture;
}

}  // namespace deft::capture
