#include "refine.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <ranges>

#include "grasp.hpp"
#include "holding.hpp"
#include "measure.hpp"
#include "start.hpp"

namespace deft::capture {
namespace {

constexpr int fewest_sightings = 8;
constexpr float least_agreement = 0.5F;
constexpr FitSettings hardest{.iterations = 25, .softness = 5e-5F, .object_fixed = true};

/// A finger deep in the object may find no way out. It then starts again from its place on the
/// object in a neighbouring frame.
void free_trapped_frames(const Fit& fit, std::vector<FrameState>& states) {
  constexpr float tolerated = 0.001F;  // m
  const int count = static_cast<int>(states.size());
  for (const int step : {1, -1}) {
    for (int frame = step > 0 ? 1 : count - 2; frame >= 0 && frame < count; frame += step) {
      const float depth = fit.penetration(states[frame]);
      if (depth < tolerated) continue;
      const FrameState& neighbour = states[frame - step];
      FrameState tried = states[frame];
      tried.hand = {tried.object * neighbour.object.inverse() * neighbour.hand.palm,
                    neighbour.hand.angles};
      tried.hand.palm.orientation.normalize();
      fit.descend({&tried, 1}, frame, hardest);
      if (fit.penetration(tried) < depth) states[frame] = tried;
    }
  }
}

bool has_depths(const Capture& capture) {
  return std::ranges::any_of(capture.frames, [](const Capture::Frame& frame) {
    return frame.hand && std::ranges::max(frame.hand->depths) > 0;
  });
}

/// What lies between two good frames that are close enough is bridged.
void bridge(std::vector<Motion::Frame>& frames) {
  for (int index = 0, last = -1; index < std::ssize(frames); ++index) {
    if (frames[index].basis == Motion::Basis::lost) continue;
    if (last >= 0 && frames[index].seconds - frames[last].seconds <= max_demo_gap + 1e-3) {
      for (int between = last + 1; between < index; ++between)
        frames[between].basis = Motion::Basis::bridged;
    }
    last = index;
  }
}

}  // namespace

Motion refine(const Capture& capture, const Object* object, float palm_length) {
  const auto require = [&](const char* what, auto seen) {
    if (const auto count = std::ranges::count_if(capture.frames, seen); count < fewest_sightings) {
      throw InputError(fmt::format("{} was found in {} of {} frames, and {} is the least", what,
                                   count, capture.frames.size(), fewest_sightings));
    }
  };
  require("a hand", [](const Capture::Frame& frame) { return frame.hand.has_value(); });
  if (object != nullptr)
    require("the object", [](const Capture::Frame& frame) { return frame.object.has_value(); });

  const Noise noise(capture);
  Capture filtered = capture;
  filtered.frames = median_filtered(capture.frames);
  HandShape shape = measure_hand(filtered, noise);
  if (!(shape.palm_length() > 0.04F && shape.palm_length() < 0.16F)) {
    throw InputError(
        fmt::format("the palm is {:.3g} m long, and a human's is about 0.09; are the units right?",
                    shape.palm_length()));
  }
  std::vector<FrameState> states = fit_each_frame(filtered, noise, shape);
  if (capture.camera) {
    const float scale = palm_length > 0 ? palm_length / shape.palm_length()
                                        : find_hand_scale(capture, noise, shape, object, states);
    shape.scale(scale);
    for (FrameState& state : states) state.hand.palm.position *= scale;
  }

  // As in Dex-X, the estimates and smoothness come first, and penetration after.
  const Fit fit(capture, noise, shape, object);
  fit.descend(states, 0, {});
  std::vector<bool> carried(states.size());
  if (object != nullptr) {
    carried = carry_hidden_hand(capture, noise, shape, *object, states);
    mark_phases(capture, noise, shape, *object, carried, states);
    // The object gives way only a little, and not at all if images placed it: its shape is known,
    // so that is far surer than the hand's place.
    fit.descend(states, 0, {.iterations = 15, .softness = capture.camera ? 0 : 1e-2F});
    constexpr float softest = 3e-3F;
    // Points in the world and depth images show the fingers as they are.
    if (capture.camera && !has_depths(capture)) {
      fit.descend(states, 0, {.softness = softest, .object_fixed = true});
      complete_grasps(shape, *object, capture.up, states);
    }
    for (const float softness : {softest, 7e-4F, 2e-4F})
      fit.descend(states, 0, {.iterations = 25, .softness = softness, .object_fixed = true});
    free_trapped_frames(fit, states);
    fit.descend(states, 0, hardest);
  }

  Motion motion{{}, shape.palm_length()};
  for (const auto [index, state] : std::views::enumerate(states)) {
    const Capture::Frame& raw = capture.frames[index];
    const float agreement = fit.hand_agreement(index, state);
    const auto [placed, turned] = fit.object_agreement(index, state);
    const bool found = agreement >= least_agreement && placed;
    const bool seen = found && turned;
    // Estimators confuse the turns of a nearly symmetric object, but one that is held turns with
    // the hand; and a hand that it hides moves with it.
    const bool follows = (found && state.phase != Phase::unknown) ||
                         (placed && (carried[index] || state.phase == Phase::held));
    const auto otherwise = follows ? Motion::Basis::bridged : Motion::Basis::lost;
    const float confidence = std::min(agreement * raw.hand.value_or(HandSighting{}).confidence,
                                      raw.object.value_or(ObjectSighting{}).confidence);
    motion.frames.push_back({raw.seconds, shape.posed(state.hand).points, state.object,
                             seen ? confidence : 0, seen ? Motion::Basis::seen : otherwise,
                             state.phase == Phase::resting});
  }
  bridge(motion.frames);
  for (const auto [index, state] : std::views::enumerate(states))
    if (motion.frames[index].basis != Motion::Basis::lost)
      motion.penetration = std::max(motion.penetration, fit.penetration(state));
  return motion;
}

}  // namespace deft::capture
