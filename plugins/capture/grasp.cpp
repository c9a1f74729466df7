#include "grasp.hpp"

namespace deft::capture {
namespace {

constexpr float in_the_air = 0.015F;    // m
constexpr float tip_flesh = 0.003F;     // m
constexpr float finger_width = 0.018F;  // m
constexpr float tip_doubt = 0.012F;     // m; of a fingertip's place on the object.
constexpr float friction_cone = 0.25F;  // rad

/// In the object's frame.
struct Contact {
  Vec3 point, normal;
  float cost = 0;
};

HandPoints on_object(const HandShape& shape, const FrameState& state) {
  HandPoints hand = shape.posed(state.hand).points;
  for (Vec3& point : hand) point = state.object.to_local(point);
  return hand;
}

/// Whether the hand is under the object, or has its thumb and a finger on opposite sides.
bool can_hold(const HandPoints& hand, const Object& object, const Vec3& up) {
  constexpr float touching = 0.012F;  // m, from a bone.
  std::vector<Vec3> of_thumb;
  std::vector<Vec3> of_fingers;
  for (int point = 1; point < hand_point_count; ++point) {
    const auto [gap, normal] = distance(object, hand[point]);
    if (gap < touching) (point <= hand_point(0, 3) ? of_thumb : of_fingers).push_back(normal);
  }
  return std::ranges::any_of(of_fingers, [&](const Vec3& normal) {
    return normal.dot(up) < -0.7F ||
           std::ranges::any_of(
               of_thumb, [&](const Vec3& other) { return normal.dot(other) < -0.9F; });
  });
}

/// Places on the surface about a fingertip. Those far from it cost more, as do those at an edge,
/// where a pad would slip off.
std::vector<Contact> contacts_near(const Object& object, const Vec3& tip) {
  constexpr int directions = 80;
  constexpr float pad = 0.025F;       // m
  constexpr float overhang = 0.005F;  // m
  std::vector<Contact> contacts;
  for (const float radius : {0.008F, 0.016F, 0.025F, 0.035F, 0.045F}) {
    for (int index = 0; index < directions; ++index) {
      const Vec3 start = tip + radius * spread_direction(index, directions);
      const auto [gap, normal] = distance(object, start);
      Contact contact{start - gap * normal, normal};
      contact.cost = (contact.point - tip).squaredNorm() / square(tip_doubt);
      for (int quarter = 0; quarter < 8; ++quarter) {
        const Vec3 aside =
            rotation(normal, pi / 4 * static_cast<float>(quarter)) * normal.unitOrthogonal();
        contact.cost +=
            square(distance(object, contact.point + pad * aside).distance / overhang) / 2;
      }
      contacts.push_back(contact);
    }
  }
  return contacts;
}

/// Zero where each contact is within the other's friction cone.
float opposition_cost(const Contact& thumb, const Contact& finger) {
  const Vec3 across = (finger.point - thumb.point).normalized();
  const auto excess = [](float cosine) {
    return square(std::max(0.F, std::acos(std::clamp(cosine, -1.F, 1.F)) - friction_cone) / 0.1F);
  };
  return excess(-thumb.normal.dot(across)) + excess(finger.normal.dot(across));
}

Vec3 median_tip(const std::vector<HandPoints>& hands, int finger) {
  Vec3 tip;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<float> values;
    values.reserve(hands.size());
    for (const HandPoints& hand : hands) values.push_back(hand[hand_point(finger, 3)][axis]);
    tip[axis] = median(values);
  }
  return tip;
}

/// For the thumb, and for those fingers that are about the object.
FrameState::Grip nearest_grip(const std::vector<HandPoints>& hands, const Object& object) {
  constexpr float about = 0.025F;  // m
  constexpr int gripping_fingers = 4;
  std::array<std::vector<Contact>, gripping_fingers> options;
  for (int finger = 0; finger < gripping_fingers; ++finger) {
    const Vec3 tip = median_tip(hands, finger);
    if (finger < 2 || distance(object, tip).distance < about)
      options[finger] = contacts_near(object, tip);
  }
  FrameState::Grip best;
  float least = unlimited;
  for (const Contact& thumb : options[0]) {
    // One thumb balances all the fingers.
    float cost = 2 * thumb.cost;
    const Vec3 thumb_tip = thumb.point + tip_flesh * thumb.normal;
    FrameState::Grip grip{thumb_tip};
    for (int finger = 1; finger < gripping_fingers && cost < least; ++finger) {
      if (options[finger].empty()) continue;
      const Vec3 neighbour = grip[finger - 1].value_or(thumb_tip);
      const auto total = [&](const Contact& own) {
        const float overlap = finger > 1 ? finger_width - (own.point - neighbour).norm() : 0;
        return own.cost + opposition_cost(thumb, own) + square(std::max(0.F, overlap) / 0.002F);
      };
      const Contact& contact = *std::ranges::min_element(options[finger], {}, total);
      cost += total(contact);
      grip[finger] = contact.point + tip_flesh * contact.normal;
    }
    if (cost < least) std::tie(least, best) = std::pair(cost, grip);
  }
  return best;
}

/// Whether the object turns so little in the palm that no finger need step to a new place.
bool is_steady(std::span<const FrameState> states) {
  constexpr float most_turn = radians(60);
  const auto in_palm = [](const FrameState& state) {
    return state.hand.palm.orientation.conjugate() * state.object.orientation;
  };
  const Quat middle = in_palm(states[states.size() / 2]);
  return 5 * std::ranges::count_if(states,
                                   [&](const FrameState& state) {
                                     return in_palm(state).angularDistance(middle) > most_turn;
                                   }) <
         std::ssize(states);
}

}  // namespace

void complete_grasps(const HandShape& shape, const Object& object, const std::optional<Vec3>& up,
                     std::vector<FrameState>& states) {
  constexpr int fewest_frames = 8;
  constexpr int before_lift = 8;  // Frames in which the grip is already firm,
  constexpr int closing = 6;      // and before those, in which it closes.
  const int count = static_cast<int>(states.size());
  const Vec3 vertical = up.value_or(Vec3::Zero());
  std::vector<float> heights;
  heights.reserve(count);
  for (const auto& state : states)
    heights.push_back(up ? up->dot(state.object.position) -
                               reach_along(object, state.object.orientation.conjugate() * -*up)
                         : 0);
  const float least_height = std::ranges::min(heights) + in_the_air;
  const auto is_up = [&](int frame) {
    return up ? heights[frame] > least_height : states[frame].phase == Phase::held;
  };
  for (int first = 0, end = 0; first < count; first = end + 1) {
    std::vector<HandPoints> hands;
    int holding = 0;
    for (end = first; end < count && is_up(end); ++end) {
      const FrameState& state = states[end];
      if (state.phase != Phase::held) continue;
      hands.push_back(on_object(shape, state));
      holding +=
          can_hold(hands.back(), object, state.object.orientation.conjugate() * vertical) ? 1 : 0;
    }
    const auto held = std::ssize(hands);
    if (held < std::max(fewest_frames, (end - first) / 2) || 4L * holding > 3 * held ||
        !is_steady(std::span(states).subspan(first, end - first)))
      continue;
    const FrameState::Grip grip = nearest_grip(hands, object);
    for (int frame = 0; frame < count; ++frame) {
      const int outside = std::max(first - frame, frame - (end - 1));
      const float firmness =
          1 - ramp(static_cast<float>(outside), before_lift, before_lift + closing);
      if (firmness <= states[frame].firmness) continue;
      states[frame].grip = grip;
      states[frame].firmness = firmness;
    }
  }
}

}  // namespace deft::capture
