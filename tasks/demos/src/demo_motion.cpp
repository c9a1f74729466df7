// Resampling, checking and cleaning a demo's motion.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/services/support_polygon.hpp>
#include <ranges>

#include "demo_steps.hpp"

namespace deft::demo {
namespace {

constexpr float least_seconds = 0.3F;
constexpr float max_object_speed = 3;  // m/s
constexpr float max_hand_speed = 6;    // m/s
constexpr float max_turn = 45;         // Degrees in one frame.
constexpr float max_dip = 0.04F;       // Under the table, m.
constexpr float max_rest_error = 0.015F;
constexpr float least_support_margin = 0.004F;

HandPoints blend(HandPoints from, const HandPoints& to, float fraction) {
  for (std::size_t k = 0; k < from.size(); ++k) from[k] += fraction * (to[k] - from[k]);
  return from;
}

DemoFrame blend(const DemoFrame& from, const DemoFrame& to, float fraction) {
  DemoFrame frame{blend(from.hand, to.hand, fraction),
                  interpolate(from.object, to.object, fraction)};
  if (from.second_hand && to.second_hand)
    frame.second_hand = blend(*from.second_hand, *to.second_hand, fraction);
  for (std::size_t body = 0; body < from.other_bodies.size(); ++body)
    frame.other_bodies.push_back(
        interpolate(from.other_bodies[body], to.other_bodies[body], fraction));
  return frame;
}

/// Moves the hands and the object that they handle.
void shift(DemoFrame& frame, const Vec3& offset) {
  frame.object.position += offset;
  for (Vec3& point : frame.hand) point += offset;
  if (!frame.second_hand) return;
  for (Vec3& point : *frame.second_hand) point += offset;
}

/// The height on which the object starts, or the table's if it starts in the hand.
float floor_of(const Demo& demo, const Object& object, std::optional<float> table_z) {
  return demo.starts_in_hand && table_z ? *table_z
                                        : lowest_point(object, demo.frames.front().object);
}

[[noreturn]] void refuse(std::size_t frame, const std::string& cause) {
  throw InputError(fmt::format("at {:.2f} s: {}", static_cast<float>(frame) / demo_rate, cause));
}

void check_hand(const Demo& demo) {
  float palm = 0;
  float curl = 0;
  for (const DemoFrame& frame : demo.frames) {
    palm += (frame.hand[hand_point(2, 0)] - frame.hand[0]).norm();
    const Pose wrist = wrist_frame(frame.hand, demo.left);
    for (int finger = 0; finger < human_fingers; ++finger)
      curl += wrist.to_local(frame.hand[hand_point(finger, 3)]).z() / human_fingers;
  }
  const auto count = static_cast<float>(demo.frames.size());
  if (palm / count < 0.04F || palm / count > 0.16F) {
    throw InputError(
        fmt::format(R"(the palm is {:.3g} m long, and a human's is about 0.09; is "units" right?)",
                    palm / count));
  }
  if (!(curl / count > -0.005F)) {
    throw InputError(fmt::format(
        R"(as a {} hand, its fingers bend backwards; is "handedness" right, and are the axes right-handed?)",
        demo.left ? "left" : "right"));
  }
}

void check_step(const DemoFrame& before, const DemoFrame& frame, std::size_t index) {
  const char* advice =
      "in one frame, which no real motion does; `deft import demo` refines raw estimates";
  if (const float turn = frame.object.orientation.angularDistance(before.object.orientation);
      turn > radians(max_turn))
    refuse(index, fmt::format("the object turns {:.0f} degrees {}", degrees(turn), advice));
  if (const float step = (frame.object.position - before.object.position).norm();
      step > max_object_speed / demo_rate)
    refuse(index, fmt::format("the object jumps {:.0f} mm {}", 1000 * step, advice));
  for (std::size_t k = 0; k < frame.hand.size(); ++k) {
    if (const float step = (frame.hand[k] - before.hand[k]).norm();
        step > max_hand_speed / demo_rate)
      refuse(index, fmt::format("keypoint {} jumps {:.0f} mm {}", k, 1000 * step, advice));
  }
}

/// Two binomial passes: close to a Gaussian of one frame. The ends stay where they are.
void smooth(std::vector<DemoFrame>& frames) {
  for (int pass = 0; pass < 2; ++pass) {
    const std::vector<DemoFrame> rough = frames;
    for (std::size_t index = 1; index + 1 < frames.size(); ++index)
      frames[index] = blend(rough[index], blend(rough[index - 1], rough[index + 1], 0.5F), 0.5F);
  }
}

/// A scan's base is never quite flat, nor its annotated pose quite level, so it could topple from a
/// pose in which the real object stood. The foot is made as low as lets it stand.
void add_foot(Object& object, const Quat& rest) {
  const std::shared_ptr<const Solid> bare = object.solid;
  for (const float depth : {0.004F, 0.006F, 0.008F}) {
    object.solid =
        std::make_shared<Solid>(bare->with_foot(rest.conjugate() * -Vec3::UnitZ(), depth));
    if (SupportPolygon(object, rest).margin(object.inertia.center) > least_support_margin) return;
  }
}

}  // namespace

std::vector<DemoFrame> resample(const std::vector<Sample>& samples) {
  const float seconds = samples.empty() ? 0 : samples.back().seconds - samples.front().seconds;
  if (seconds < least_seconds || seconds > max_demo_seconds) {
    throw InputError(fmt::format("its complete frames span {:.3g} s; a demo lasts from {} to {} s",
                                 seconds, least_seconds, max_demo_seconds));
  }
  std::vector<DemoFrame> frames;
  for (auto from = samples.begin(), to = from + 1; to != samples.end(); from = to++) {
    const float gap = to->seconds - from->seconds;
    if (gap > max_demo_gap + 1e-3F) {
      throw InputError(
          fmt::format("no complete frame from {:.2f} s to {:.2f} s; at most {} s is bridged",
                      from->seconds, to->seconds, max_demo_gap));
    }
    for (;;) {
      const float time = samples.front().seconds + static_cast<float>(frames.size()) / demo_rate;
      if (time > to->seconds + 1e-4F) break;
      frames.push_back(blend(from->frame, to->frame, ramp(time, from->seconds, to->seconds)));
    }
  }
  return frames;
}

void check_motion(const Demo& demo, const Object& object, std::optional<float> table_z) {
  check_hand(demo);
  for (std::size_t index = 1; index < demo.frames.size(); ++index)
    check_step(demo.frames[index - 1], demo.frames[index], index);

  const char* advice =
      R"(are "up_axis", "table_z", "starts_in_hand", the mesh's units and the quaternions' order right?)";
  const float rest = floor_of(demo, object, table_z);
  if (table_z && std::abs(rest - *table_z) > max_rest_error) {
    refuse(0, fmt::format("the object should rest on the table, but is {:.0f} mm {} it; {}",
                          1000 * std::abs(rest - *table_z), rest > *table_z ? "above" : "under",
                          advice));
  }
  for (const auto [index, frame] : std::views::enumerate(demo.frames)) {
    const float hand =
        std::ranges::min(frame.hand, {}, [](const Vec3& point) { return point.z(); }).z();
    const float lowest = std::min(hand, lowest_point(object, frame.object));
    if (lowest < rest - max_dip) {
      refuse(index,
             fmt::format("the {} is {:.0f} mm under the table; {}",
                         lowest == hand ? "hand" : "object", 1000 * (rest - lowest), advice));
    }
  }
}

void settle(Demo& demo, std::optional<float> table_z) {
  smooth(demo.frames);
  const Pose rest = demo.frames.front().object;
  if (demo.object.solid && !demo.starts_in_hand) add_foot(demo.object, rest.orientation);
  if (const Pose& end = demo.frames.back().object;
      demo.object.solid && demo.starts_in_hand &&
      lowest_point(demo.object, end) < floor_of(demo, demo.object, table_z) + max_rest_error)
    add_foot(demo.object, end.orientation);
  const Vec3 start(rest.position.x(), rest.position.y(), floor_of(demo, demo.object, table_z));
  for (Object& fixture : demo.fixtures) fixture.pose.position -= start;
  bool resting = !demo.starts_in_hand;
  float deepest = 0;
  for (DemoFrame& frame : demo.frames) {
    constexpr float still = 0.003F;  // m; smaller motions before the first large one are noise.
    constexpr float still_turn = radians(8);  // The same for an object that turns on the spot.
    const float moved =
        std::max((frame.object.position - rest.position).norm(),
                 still * frame.object.orientation.angularDistance(rest.orientation) / still_turn);
    resting = resting && moved < 2 * still;
    if (resting) frame.object = interpolate(rest, frame.object, ramp(moved, still, 2 * still));
    shift(frame, -start);
    for (Pose& pose : frame.other_bodies) pose.position -= start;
    const float depth = std::max(0.F, -lowest_point(demo.object, frame.object));
    shift(frame, {0, 0, depth});
    deepest = std::max(deepest, depth);
  }
  if (deepest > 0.005F)
    demo.repairs.push_back(
        fmt::format("the object was lifted out of the table, by up to {:.0f} mm", 1000 * deepest));
}

}  // namespace deft::demo
