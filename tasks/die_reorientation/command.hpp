#pragma once

#include <algorithm>
#include <deft/random.hpp>
#include <deft/state.hpp>

#include "die.hpp"

namespace deft::die {

inline constexpr int hold_steps = 20;

/// All three must pass on `hold_steps` control steps in a row.
struct Gates {
  float alignment = std::cos(radians(16));
  float distance = 0.12F;  ///< From the rest point, m.
  float spin = 1.25F;      ///< rad/s
  int pace = 1;            ///< What each step that passes adds to the hold.

  /// The tighter ones that DICE's text names. Its code, which made its results, has the defaults.
  static Gates article() { return {.distance = 0.05F, .spin = 1}; }

  /// For training only: `ease` runs from 0, these gates, to 1, a short hold at any moderate spin.
  [[nodiscard]] Gates eased(float ease) const {
    return {alignment - 0.03F * ease, distance, spin * (1 + 4 * ease),
            1 + static_cast<int>(4.5F * ease)};
  }
};

/// The face that should be up, and how near the die is to that.
struct Command {
  int face = 0;
  Vec3 normal = Vec3::UnitZ();  ///< Of that face, in the world.
  float angle = 0;              ///< Between the normal and up.
  int held = 0;                 ///< Steps for which the gates have passed.

  Command() = default;
  Command(int commanded, const BodyState& die) : face(commanded) { measure(die); }

  void advance(const BodyState& die, const Gates& gates) {
    measure(die);
    const bool passes = normal.z() >= gates.alignment &&
                        (die.pose.position - rest_point()).norm() <= gates.distance &&
                        die.angular_velocity.norm() <= gates.spin;
    held = passes ? std::min(held + gates.pace, hold_steps) : 0;
  }
  [[nodiscard]] bool complete() const { return held >= hold_steps; }
  /// Any face but this one.
  [[nodiscard]] Command next(const BodyState& die, Random& random) const {
    return {(face + 1 + random.below(faces - 1)) % faces, die};
  }

 private:
  void measure(const BodyState& die) {
    normal = die.pose.orientation * face_normal(face);
    angle = std::acos(std::clamp(normal.z(), -1 + 1e-6F, 1 - 1e-6F));
  }
};

}  // namespace deft::die
