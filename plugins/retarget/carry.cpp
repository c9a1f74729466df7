#include "carry.hpp"

#include <deft/solid.hpp>
#include <limits>

namespace deft::retargeting {
namespace {

/// The first and last frame in which a hand pinches the object.
std::array<int, 2> pinch_span(const Demo& alone) {
  const auto pinching = [&](const DemoFrame& frame) {
    const auto near = [&](int finger) {
      return tip_distance(frame, alone.object, finger) < 0.012F;
    };
    return near(0) && std::ranges::any_of(std::array{1, 2, 3, 4}, near);
  };
  const auto& frames = alone.frames;
  return {static_cast<int>(std::ranges::find_if(frames, pinching) - frames.begin()),
          static_cast<int>(frames.rend() - std::find_if(frames.rbegin(), frames.rend(), pinching))};
}

}  // namespace

float Carry::outside(int frame) const {
  float nearest = unlimited;
  for (const auto& [first, last] : holds)
    nearest = std::min(nearest, static_cast<float>(std::max(first - frame, frame - last)));
  return nearest;
}

std::vector<Carry> find_contacts(const Demo& demo) {
  std::vector<Carry> carries(demo.hand_count());
  for (int hand = 0; hand < demo.hand_count(); ++hand) carries[hand].holds = find_holds(demo, hand);
  return carries;
}

std::vector<Carry> find_carries(const Demo& demo) {
  const auto away_from = [](const DemoFrame& end) {
    return [&end](const DemoFrame& frame) {
      return (frame.object.position - end.object.position).norm() > 0.006F;
    };
  };
  const auto& frames = demo.frames;
  constexpr int never = std::numeric_limits<int>::max() / 2;
  std::vector<Carry> carries(demo.hand_count(), {{{0, never}}});
  Hold& first = carries.front().holds.front();
  Hold& last = carries.back().holds.front();
  if (!demo.starts_in_hand)
    first.first = static_cast<int>(
        std::find_if(frames.begin(), frames.end() - 1, away_from(frames.front())) - frames.begin());
  if (lowest_point(demo.object, frames.back().object) < 0.01F)
    last.last = static_cast<int>(
        frames.rend() - std::find_if(frames.rbegin(), frames.rend(), away_from(frames.back())));
  if (carries.size() == 1) return carries;
  // The object need not move as it changes hands, so the fingertips tell when it does.
  constexpr int closing_frames = 9;
  last.first = std::min(pinch_span(demo.of_hand(1))[0] + closing_frames,
                        static_cast<int>(frames.size()) - 1);
  first.last = std::max(pinch_span(demo.of_hand(0))[1] - closing_frames, last.first);
  return carries;
}

}  // namespace deft::retargeting
