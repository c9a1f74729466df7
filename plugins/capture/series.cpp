#include "series.hpp"

namespace deft::capture {
namespace {

constexpr int filter_reach = 2;  // Frames either side.
constexpr int turn_noise_reach = 10;

/// The frames around `index` that pass `has`, as many on one side as on the other.
template <class Has>
std::vector<const Capture::Frame*> neighbours(const Frames& frames, int index, Has has) {
  std::vector<const Capture::Frame*> before;
  std::vector<const Capture::Frame*> after;
  for (int step = 1; step <= 2 * filter_reach; ++step) {
    if (index - step >= 0 && has(frames[index - step])) before.push_back(&frames[index - step]);
    if (index + step < std::ssize(frames) && has(frames[index + step]))
      after.push_back(&frames[index + step]);
  }
  // At an end there is no balance to keep, and an outlier there must still be outvoted.
  const std::size_t fewer = std::min(before.size(), after.size());
  const std::size_t count = fewer == 0 ? filter_reach : std::min<std::size_t>(fewer, filter_reach);
  before.resize(std::min(count, before.size()));
  before.insert(before.end(), after.begin(),
                after.begin() + static_cast<long>(std::min(count, after.size())));
  before.push_back(&frames[index]);
  return before;
}

template <class Vector, class Pick>
void set_median(Vector& into, const std::vector<const Capture::Frame*>& window, Pick pick) {
  for (int axis = 0; axis < into.size(); ++axis) {
    std::vector<float> values;
    values.reserve(window.size());
    for (const Capture::Frame* frame : window) values.push_back(pick(*frame)[axis]);
    into[axis] = median(values);
  }
}

/// White noise of deviation s gives second differences whose median size is 1.65 s.
float deviation_of(std::vector<float> second_differences) {
  for (float& value : second_differences) value = std::abs(value);
  return median(std::move(second_differences)) / 1.65F;
}

template <class Vector>
void add_bend(const Vector& before, const Vector& now, const Vector& after,
              std::vector<float>& into) {
  for (int axis = 0; axis < now.size(); ++axis)
    into.push_back(before[axis] - 2 * now[axis] + after[axis]);
}

Pose pose_of(const Capture::Frame& frame) { return frame.object.value_or(ObjectSighting{}).pose; }
bool has_points(const Capture::Frame& frame) { return frame.hand && frame.hand->points; }
bool has_pixels(const Capture::Frame& frame) { return frame.hand && frame.hand->pixels; }
bool has_object(const Capture::Frame& frame) { return frame.object.has_value(); }
Vec3 point_of(const Capture::Frame& frame, int point) {
  return frame.hand && frame.hand->points ? (*frame.hand->points)[point] : Vec3::Zero();
}
Pixel pixel_of(const Capture::Frame& frame, int point) {
  return frame.hand && frame.hand->pixels ? (*frame.hand->pixels)[point] : Pixel::Zero();
}

}  // namespace

float median(std::vector<float> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

Frames median_filtered(const Frames& frames) {
  Frames filtered = frames;
  for (int index = 0; index < std::ssize(frames); ++index) {
    auto& [seconds, hand, object] = filtered[index];
    const auto with_points = neighbours(frames, index, has_points);
    const auto with_pixels = neighbours(frames, index, has_pixels);
    for (int point = 0; hand && point < hand_point_count; ++point) {
      if (hand->points)
        set_median((*hand->points)[point], with_points,
                   [=](const auto& frame) { return point_of(frame, point); });
      if (hand->pixels)
        set_median((*hand->pixels)[point], with_pixels,
                   [=](const auto& frame) { return pixel_of(frame, point); });
    }
    if (!object) continue;
    const auto window = neighbours(frames, index, has_object);
    set_median(object->pose.position, window,
               [](const auto& frame) { return pose_of(frame).position; });
    object->pose.orientation =
        pose_of(*std::ranges::min(window, {}, [&](const Capture::Frame* one) {
          float sum = 0;
          for (const Capture::Frame* other : window)
            sum += pose_of(*one).orientation.angularDistance(pose_of(*other).orientation);
          return sum;
        })).orientation;
  }
  return filtered;
}

Noise::Noise(const Capture& capture) : object_turn(capture.frames.size(), Vec3::Zero()) {
  const Frames& frames = capture.frames;
  std::vector<float> of_points;
  std::vector<float> of_pixels;
  std::vector<float> of_positions;
  std::vector<float> of_turns;
  std::vector<int> turn_frames;
  for (int index = 1; index + 1 < std::ssize(frames); ++index) {
    const std::span three = std::span(frames).subspan(index - 1, 3);
    for (int point = 0; point < hand_point_count; ++point) {
      if (std::ranges::all_of(three, has_points))
        add_bend(point_of(three[0], point), point_of(three[1], point), point_of(three[2], point),
                 of_points);
      if (std::ranges::all_of(three, has_pixels))
        add_bend(pixel_of(three[0], point), pixel_of(three[1], point), pixel_of(three[2], point),
                 of_pixels);
    }
    if (!std::ranges::all_of(three, has_object)) continue;
    add_bend(pose_of(three[0]).position, pose_of(three[1]).position, pose_of(three[2]).position,
             of_positions);
    const auto turn_to = [&](int other) {
      return turn_between(pose_of(three[1]), pose_of(three[other]));
    };
    add_bend<Vec3>(turn_to(0), Vec3::Zero(), turn_to(2), of_turns);
    turn_frames.push_back(index);
  }
  points = deviation_of(of_points);
  if (capture.camera) rays = deviation_of(of_pixels) / capture.camera->focal.mean();
  const auto on_axis = [](const std::vector<float>& triples, int axis, long first, long end) {
    std::vector<float> values;
    for (long at = first; at < end; ++at) values.push_back(triples[3 * at + axis]);
    return deviation_of(values);
  };
  const long count = std::ssize(turn_frames);
  for (int axis = 0; axis < 3; ++axis) {
    object_position[axis] = on_axis(of_positions, axis, 0, count);
    for (int index = 0; index < std::ssize(frames); ++index) {
      const long at = std::ranges::lower_bound(turn_frames, index) - turn_frames.begin();
      object_turn[index][axis] = on_axis(of_turns, axis, std::max(0L, at - turn_noise_reach),
                                         std::min(count, at + turn_noise_reach));
    }
  }
  std::vector<float> worst_axes(frames.size());
  std::ranges::transform(object_turn, worst_axes.begin(),
                         [](const Vec3& noise) { return noise.maxCoeff(); });
  std::ranges::sort(worst_axes);
  if (!frames.empty()) rough_object_turn = worst_axes[3 * frames.size() / 4];
}

}  // namespace deft::capture
