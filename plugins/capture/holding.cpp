#include "holding.hpp"

namespace deft::capture {
namespace {

float tip_height(const HandPoints& hand, int finger, const Object& object, const Pose& pose) {
  return distance(object, pose.to_local(hand[hand_point(finger, 3)])).distance;
}

/// The first and last frame in which the object is away from where it starts and ends.
std::array<int, 2> moving_span(const Capture& capture, const Noise& noise,
                               const std::vector<Moment>& moments) {
  constexpr int lasting = 4;  // Frames.
  const int count = static_cast<int>(moments.size());
  const auto first_away = [&](int from, int step) {
    const Pose rest = moments[from + step * std::min(2, count - 1)].object;
    int away = 0;
    int index = from;
    for (; index >= 0 && index < count && away < lasting; index += step) {
      const Pose& now = moments[index].object;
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
  };
  return {first_away(0, 1), first_away(count - 1, -1)};
}

}  // namespace

float find_hand_scale(const Capture& capture, const Noise& noise, const HandShape& shape,
                      const Object* object, const std::vector<Moment>& moments) {
  std::vector<HandPoints> hands;
  std::vector<float> ratios;
  for (const Capture::Frame& frame : capture.frames) {
    const HandPoints& hand = hands.emplace_back(shape.posed(moments[hands.size()].hand).points);
    const auto depths = frame.hand.value_or(HandSighting{}).depths;
    for (int point = 0; point < hand_point_count; ++point) {
      if (const float depth = depths[point]; depth > 0)
        ratios.push_back((depth + skin_depth) / hand[point].z());
    }
  }
  if (!ratios.empty()) return median(ratios);
  if (object == nullptr) return 1;

  const auto [first, last] = moving_span(capture, noise, moments);
  const auto misfit = [&](float scale) {
    constexpr float tip_flesh = 0.003F;  // m
    const auto capped = [](float gap) { return std::log1p(square(gap / 0.01F)); };
    float sum = square((scale - 1) / 0.15F);
    // The point between thumb and finger should also stay on one spot of the object.
    const auto pinch = [&](int frame) {
      return moments[frame].object.to_local(
          scale * (hands[frame][hand_point(0, 3)] + hands[frame][hand_point(1, 3)]) / 2);
    };
    Vec3 usual_pinch = Vec3::Zero();
    for (int frame = first; frame <= last; ++frame)
      usual_pinch += pinch(frame) / (last - first + 1);
    for (int frame = first; frame <= last; ++frame) {
      sum += 2 * capped((pinch(frame) - usual_pinch).norm());
      HandPoints hand = hands[frame];
      for (Vec3& point : hand) {
        point *= scale;
        sum += capped(std::min(0.F,
                               distance(*object, moments[frame].object.to_local(point)).distance)) /
               3;
      }
      for (int finger = 0; finger < 3; ++finger)
        sum += capped(tip_height(hand, finger, *object, moments[frame].object) - tip_flesh);
    }
    return sum;
  };
  const Eigen::ArrayXf scales = Eigen::ArrayXf::LinSpaced(141, 0.7F, 1.4F);
  return *std::ranges::min_element(scales, {}, misfit);
}

void mark_phases(const Capture& capture, const Noise& noise, const HandShape& shape,
                 const Object& object, std::vector<Moment>& moments) {
  constexpr int unnoticed = 4;   // Frames that a motion may take to stand out from the noise.
  constexpr float near = 0.03F;  // m
  const auto [first, last] = moving_span(capture, noise, moments);
  for (int frame = 0; Moment& moment : moments) {
    const HandPoints hand = shape.posed(moment.hand).points;
    const bool touching = std::ranges::any_of(std::array{0, 1, 2, 3, 4}, [&](int finger) {
      return tip_height(hand, finger, object, moment.object) < near;
    });
    if (frame < first - unnoticed || frame > last + unnoticed) {
      moment.phase = Phase::resting;
    } else if (touching) {
      moment.phase = Phase::held;
    }
    ++frame;
  }
}

}  // namespace deft::capture
