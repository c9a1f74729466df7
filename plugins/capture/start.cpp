#include "start.hpp"

#include <deft/random.hpp>
#include <ranges>

namespace deft::capture {
namespace {

constexpr int frames_between_searches = 10;
constexpr FitSettings alone{.iterations = 20, .robust = false};

struct Guess {
  HandPose hand;
  double cost = 0;
};
/// A frame's cheapest guesses that differ in the palm's turn. Pixels alone often allow two.
using Guesses = std::vector<Guess>;

float turn_apart(const Guess& one, const Guess& other) {
  return one.hand.palm.orientation.angularDistance(other.hand.palm.orientation);
}

void offer(const Guess& guess, Guesses& guesses) {
  constexpr std::size_t most_guesses = 3;
  constexpr float same_turn = 0.4F;  // rad
  const auto alike = [&](const Guess& other) { return turn_apart(guess, other) < same_turn; };
  if (std::ranges::any_of(
          guesses, [&](const Guess& other) { return alike(other) && other.cost <= guess.cost; }))
    return;
  std::erase_if(guesses, alike);
  guesses.insert(std::ranges::upper_bound(guesses, guess.cost, {}, &Guess::cost), guess);
  if (guesses.size() > most_guesses) guesses.pop_back();
}

/// Leaves each frame that has guesses with the one on the cheapest path through all frames.
void keep_best_path(std::vector<Guesses>& frames) {
  constexpr float usual_turn = 0.08F;  // From one frame to the next, rad.
  const auto total = [](const Guess& next) {
    return [&next](const Guess& guess) {
      return guess.cost + square(turn_apart(guess, next) / usual_turn);
    };
  };
  const Guesses* before = nullptr;
  for (Guesses& guesses : frames) {
    for (Guess& guess : guesses) {
      if (before != nullptr)
        guess.cost += total(guess)(std::ranges::min(*before, {}, total(guess)));
    }
    if (!guesses.empty()) before = &guesses;
  }
  const Guess* after = nullptr;
  for (Guesses& guesses : frames | std::views::reverse) {
    if (guesses.empty()) continue;
    guesses = {after != nullptr ? std::ranges::min(guesses, {}, total(*after))
                                : std::ranges::min(guesses, {}, &Guess::cost)};
    after = &guesses.front();
  }
}

HandPose half_open(const Pose& palm) {
  return {palm, Angles::NullaryExpr([](Eigen::Index at) { return at % 2 == 0 ? 0.4F : 0.F; })};
}

/// Pixels alone leave the hand's turn open, so many are tried.
std::vector<HandPose> fresh_starts(const Capture& capture, const HandSighting& seen) {
  const Vec3 somewhere = seen.pixels && capture.camera
                             ? Vec3(0.5F * capture.camera->ray((*seen.pixels)[0]))
                             : Vec3::Zero();
  if (seen.points) {
    const Pose wrist = wrist_frame(*seen.points, capture.left);
    return {half_open({seen.pixels ? somewhere : wrist.position, wrist.orientation})};
  }
  Random random;
  std::vector<HandPose> starts(24);
  for (HandPose& start : starts) start = half_open({somewhere, random.orientation()});
  return starts;
}

/// Gives each frame without a value that between its nearest neighbours with one.
template <class Known, class Blend>
void fill_gaps(int count, Known known, Blend blend) {
  for (int before = -1, after = 0; after <= count; before = after++) {
    while (after < count && !known(after)) ++after;
    if (before < 0 && after == count) return;
    for (int index = before + 1; index < after; ++index) {
      blend(index, before < 0 ? after : before, after == count ? before : after,
            static_cast<float>(index - before) / static_cast<float>(after - before));
    }
  }
}

}  // namespace

std::vector<FrameState> fit_each_frame(const Capture& filtered, const Noise& noise,
                                       const HandShape& shape) {
  Capture hand_alone = filtered;
  for (Capture::Frame& frame : hand_alone.frames) frame.object.reset();
  const Fit fit(hand_alone, noise, shape, nullptr);
  const Frames& frames = filtered.frames;
  const int count = static_cast<int>(frames.size());
  std::vector<Guesses> guesses(count);
  const auto try_from = [&](int frame, const HandPose& start) {
    FrameState state{start, {}};
    const double cost = fit.descend({&state, 1}, frame, alone);
    if (std::isfinite(cost) && (!filtered.camera || state.hand.palm.position.z() > 0))
      offer({state.hand, cost}, guesses[frame]);
  };
  for (const bool forwards : {true, false}) {
    const Guesses* last = nullptr;
    for (int step = 0; step < count; ++step) {
      const int frame = forwards ? step : count - 1 - step;
      const std::optional<HandSighting>& seen = frames[frame].hand;
      if (!seen) continue;
      for (const Guess& guess : last != nullptr ? *last : Guesses()) try_from(frame, guess.hand);
      if (forwards && (last == nullptr || seen->points || frame % frames_between_searches == 0)) {
        for (const HandPose& start : fresh_starts(filtered, *seen)) try_from(frame, start);
      }
      // Points leave no doubt, so one guess is enough.
      if (seen->points && guesses[frame].size() > 1) guesses[frame].resize(1);
      if (!guesses[frame].empty()) last = &guesses[frame];
    }
  }
  keep_best_path(guesses);

  std::vector<FrameState> states(count);
  for (int frame = 0; frame < count; ++frame) {
    if (!guesses[frame].empty()) states[frame].hand = guesses[frame].front().hand;
    states[frame].object = frames[frame].object.value_or(ObjectSighting{}).pose;
  }
  fill_gaps(
      count, [&](int frame) { return !guesses[frame].empty(); },
      [&](int frame, int from, int to, float share) {
        const HandPose& one = states[from].hand;
        const HandPose& other = states[to].hand;
        states[frame].hand = {interpolate(one.palm, other.palm, share),
                              one.angles + share * (other.angles - one.angles)};
      });
  fill_gaps(
      count, [&](int frame) { return frames[frame].object.has_value(); },
      [&](int frame, int from, int to, float share) {
        states[frame].object = interpolate(states[from].object, states[to].object, share);
      });
  return states;
}

}  // namespace deft::capture
