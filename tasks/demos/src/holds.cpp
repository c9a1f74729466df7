#include <deft/services/holds.hpp>
#include <deft/solid.hpp>

namespace deft {
namespace {

/// Keypoints lie under the skin, and a recording has them a few millimetres off, m.
constexpr float touching_distance = 0.015F;
/// Less than this is a recording's noise, m.
constexpr float least_motion = 0.006F;
constexpr float least_clearance = 0.015F;  // Of an object that is in the air, m.
/// A hand that is off the object for fewer frames has not let go of it.
constexpr int shortest_pause = 12;
/// From a hand's first touch of an object in the air until it can bear it.
constexpr int closing_frames = 9;

/// A bound on how far any point within `radius` of the object's origin has moved, m.
float displacement(const Pose& from, const Pose& to, float radius) {
  return (to.position - from.position).norm() +
         radius * to.orientation.angularDistance(from.orientation);
}

bool in_the_air(const Demo& demo, int frame) {
  return lowest_point(demo.object, demo.frames[frame].object) > least_clearance;
}

/// An object in the air is held by the nearer hand, however far the recording has it.
bool touches(const Demo& demo, int frame, int hand) {
  const DemoFrame& now = demo.frames[frame];
  const std::array distances{
      hand_distance(now.hand, demo.object, now.object),
      now.second_hand ? hand_distance(*now.second_hand, demo.object, now.object) : unlimited};
  return distances[hand] < touching_distance ||
         (distances[hand] <= distances[1 - hand] && in_the_air(demo, frame));
}

std::vector<Hold> find_touches(const Demo& demo, int hand) {
  std::vector<Hold> spans;
  for (int frame = 0; frame < std::ssize(demo.frames); ++frame) {
    if (!touches(demo, frame, hand)) continue;
    if (spans.empty() || frame - spans.back().last > shortest_pause)
      spans.push_back({frame, frame});
    spans.back().last = frame;
  }
  return spans;
}

/// Going from one end of a touch to the `other`, the first frame in which the hand is needed.
std::optional<int> first_needed(const Demo& demo, int end, int other) {
  const int step = other > end ? 1 : -1;
  if (in_the_air(demo, end))
    return end + step * std::min(closing_frames, std::abs(other - end) / 2);
  float radius = 0;
  for (int axis = 0; axis < 3; ++axis) radius += reach_along(demo.object, Vec3::Unit(axis)) / 3;
  for (int frame = end; frame != other; frame += step) {
    if (displacement(demo.frames[end].object, demo.frames[frame].object, radius) > least_motion)
      return frame;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Hold> find_holds(const Demo& demo, int hand) {
  const int end = static_cast<int>(demo.frames.size()) - 1;
  std::vector<Hold> holds;
  for (const auto& [first, last] : find_touches(demo, hand)) {
    const std::optional<int> from =
        first == 0 && demo.starts_in_hand ? 0 : first_needed(demo, first, last);
    if (!from) continue;
    // A hand that is still there at the end may be what keeps the object from falling.
    const int to = last == end ? end : first_needed(demo, last, first).value_or(last);
    holds.push_back({std::min(*from, to), std::max(*from, to)});
  }
  return holds;
}

float highest_lift(const Demo& demo) {
  float highest = 0;
  for (const DemoFrame& frame : demo.frames)
    highest = std::max(highest, lowest_point(demo.object, frame.object));
  return highest;
}

}  // namespace deft
