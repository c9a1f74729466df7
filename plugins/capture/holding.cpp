#include "holding.hpp"

#include <ranges>

namespace deft::capture {
namespace {

constexpr int unnoticed = 4;   // Frames that a motion may take to stand out from the noise.
constexpr float near = 0.03F;  // m

float tip_height(const HandPoints& hand, int finger, const Object& object, const Pose& pose) {
  return distance(object, pose.to_local(hand[hand_point(finger, 3)])).distance;
}

/// From `from` on, in the direction of `step`: the first frame in which the object has left.
int first_away(const Capture& capture, const Noise& noise, const std::vector<FrameState>& states,
               int from, int step) {
  constexpr int lasting = 4;  // Frames.
  const int count = static_cast<int>(states.size());
  const Pose rest = states[std::clamp(from + 2 * step, 0, count - 1)].object;
  int away = 0;
  int index = from;
  for (; index >= 0 && index < count && away < lasting; index += step) {
    const Pose& now = states[index].object;
    const Vec3 turn = turn_between(rest, now);
    // A camera sees motion along its ray least well.
    const Vec3 ray = capture.camera ? rest.position.normalized() : Vec3::Zero();
    const Vec3 shift = now.position - rest.position;
    const bool moved = (shift - 0.7F * ray.dot(shift) * ray).norm() >
                           0.004F + 1.2F * noise.object_position.norm() ||
                       (turn.array().abs() > 0.08F + 2 * noise.object_turn[index].array()).any();
    away = moved ? away + 1 : 0;
  }
  return index - step * away;
}

/// The first and last frame in which the object is away from where it starts and ends.
std::array<int, 2> moving_span(const Capture& capture, const Noise& noise,
                               const std::vector<FrameState>& states) {
  return {first_away(capture, noise, states, 0, 1),
          first_away(capture, noise, states, static_cast<int>(states.size()) - 1, -1)};
}

bool is_touching(const Capture& capture, int frame, const HandShape& shape, const Object& object,
                 const FrameState& state) {
  const std::optional<HandSighting>& seen = capture.frames[frame].hand;
  if (capture.camera && seen && seen->pixels && seen->points &&
      looks_touching(*seen, *capture.camera, object, state.object))
    return true;
  const HandPoints hand = shape.posed(state.hand).points;
  return std::ranges::any_of(std::array{0, 1, 2, 3, 4}, [&](int finger) {
    return tip_height(hand, finger, object, state.object) < near;
  });
}

}  // namespace

float find_hand_scale(const Capture& capture, const Noise& noise, const HandShape& shape,
                      const Object* object, const std::vector<FrameState>& states) {
  std::vector<HandPoints> hands;
  std::vector<float> ratios;
  for (const Capture::Frame& frame : capture.frames) {
    const HandPoints& hand = hands.emplace_back(shape.posed(states[hands.size()].hand).points);
    const auto depths = frame.hand.value_or(HandSighting{}).depths;
    for (int point = 0; point < hand_point_count; ++point) {
      if (const float depth = depths[point]; depth > 0)
        ratios.push_back((depth + skin_depth) / hand[point].z());
    }
  }
  if (!ratios.empty()) return median(ratios);
  if (object == nullptr) return 1;

  const auto [first, last] = moving_span(capture, noise, states);
  std::vector<int> frames;
  for (int frame = first; frame <= last; ++frame) {
    if (capture.frames[frame].hand) frames.push_back(frame);
  }
  const auto misfit = [&](float scale) {
    constexpr float tip_flesh = 0.003F;  // m
    const auto capped = [](float gap) { return std::log1p(square(gap / 0.01F)); };
    float sum = square((scale - 1) / 0.15F);
    // The point between thumb and finger should also stay on one spot of the object.
    const auto pinch = [&](int frame) {
      return states[frame].object.to_local(
          scale * (hands[frame][hand_point(0, 3)] + hands[frame][hand_point(1, 3)]) / 2);
    };
    Vec3 usual_pinch = Vec3::Zero();
    for (const int frame : frames) usual_pinch += pinch(frame) / static_cast<float>(frames.size());
    for (const int frame : frames) {
      sum += 2 * capped((pinch(frame) - usual_pinch).norm());
      HandPoints hand = hands[frame];
      for (Vec3& point : hand) {
        point *= scale;
        sum += capped(std::min(0.F,
                               distance(*object, states[frame].object.to_local(point)).distance)) /
               3;
      }
      for (int finger = 0; finger < 3; ++finger)
        sum += capped(tip_height(hand, finger, *object, states[frame].object) - tip_flesh);
    }
    return sum;
  };
  // Grown people's palms, m.
  const Eigen::ArrayXf scales = Eigen::ArrayXf::LinSpaced(141, 0.07F, 0.12F) / shape.palm_length();
  return *std::ranges::min_element(scales, {}, misfit);
}

bool looks_touching(const HandSighting& hand, const Pinhole& camera, const Object& object,
                    const Pose& pose) {
  constexpr float beside = 0.02F;      // m
  constexpr float depth_doubt = 2.5F;  // As a factor.
  if (!hand.pixels) return false;
  if (hand.points) {
    const Eigen::Map<const Eigen::Matrix2Xf> pixels((*hand.pixels)[0].data(), 2, hand_point_count);
    const Eigen::Map<const Eigen::Matrix3Xf> points((*hand.points)[0].data(), 3, hand_point_count);
    const float depth = camera.focal.mean() *
                        (points.colwise() - points.rowwise().mean()).topRows<2>().norm() /
                        (pixels.colwise() - pixels.rowwise().mean()).norm();
    if (std::abs(std::log(depth / pose.position.z())) > std::log(depth_doubt)) return false;
  }
  return std::ranges::count_if(*hand.pixels, [&](const Pixel& pixel) {
           // Sphere tracing, over the half metre about the object.
           const Vec3 ray = camera.ray(pixel).normalized();
           for (float along = -0.25F; along < 0.25F;) {
             const float gap =
                 distance(object, pose.to_local((ray.dot(pose.position) + along) * ray)).distance;
             if (gap < beside) return true;
             along += gap - beside / 2;
           }
           return false;
         }) >= 2;
}

std::vector<bool> carry_hidden_hand(const Capture& capture, const Noise& noise,
                                    const HandShape& shape, const Object& object,
                                    std::vector<FrameState>& states) {
  const int count = static_cast<int>(states.size());
  const auto holds = [&](int frame) {
    return frame >= 0 && frame < count && is_touching(capture, frame, shape, object, states[frame]);
  };
  const auto grip = [&](int frame) {
    return states[frame].object.inverse() * states[frame].hand.palm;
  };
  std::vector<bool> carried(count);
  for (int before = -1, after = 0; after <= count; before = after++) {
    while (after < count && !capture.frames[after].hand) ++after;
    if (after == before + 1) continue;
    const bool held_before = holds(before);
    const bool held_after = holds(after);
    if (!held_before && !held_after) continue;
    // Known from one side alone, it holds on for as long as the object moves.
    const int first = held_before
                          ? before + 1
                          : first_away(capture, noise, states, before + 1, 1) - 2 * unnoticed;
    const int last =
        held_after ? after - 1 : first_away(capture, noise, states, after - 1, -1) + 2 * unnoticed;
    const int from = held_before ? before : after;
    const int to = held_after ? after : before;
    for (int frame = std::max(first, before + 1); frame <= std::min(last, after - 1); ++frame) {
      const float share = static_cast<float>(frame - before) / static_cast<float>(after - before);
      HandPose& hand = states[frame].hand;
      hand = {states[frame].object * interpolate(grip(from), grip(to), share),
              (1 - share) * states[from].hand.angles + share * states[to].hand.angles};
      hand.palm.orientation.normalize();
      carried[frame] = true;
    }
  }
  return carried;
}

void mark_phases(const Capture& capture, const Noise& noise, const HandShape& shape,
                 const Object& object, const std::vector<bool>& carried,
                 std::vector<FrameState>& states) {
  const auto [first, last] = moving_span(capture, noise, states);
  for (const auto [frame, state] : std::views::enumerate(states)) {
    if (frame < first - unnoticed || frame > last + unnoticed) {
      state.phase = Phase::resting;
    } else if (carried[frame] || is_touching(capture, frame, shape, object, state)) {
      state.phase = Phase::held;
    }
  }
}

}  // namespace deft::capture
