#pragma once

#include <deft/services/safety.hpp>
#include <optional>
#include <vector>

namespace deft {

/// Finds a joint that does not move, though its target is as far ahead as it may be.
class StallWatch {
 public:
  void reset() { stalls_.clear(); }

  /// Returns the joint's actuator. Fingers are meant to stall on an object, unless `with_fingers`.
  std::optional<std::size_t> update(const Limiter& limiter, std::span<const float> positions,
                                    float seconds, bool with_fingers) {
    // Shares of the greatest lead. A free joint covers a few leads in this time.
    constexpr float straining = 0.8F;
    constexpr float least_progress = 0.25F;
    constexpr float patience = 0.3F;  // s
    stalls_.resize(positions.size());
    for (std::size_t servo = 0; servo < positions.size(); ++servo) {
      Stall& stall = stalls_[servo];
      const float lead = (limiter.targets()[servo] - positions[servo]) / limiter.most_lead(servo);
      const float progress =
          std::copysign(1.F, lead) * (positions[servo] - stall.from) / limiter.most_lead(servo);
      const bool stalled = (with_fingers || limiter.in_arm(servo)) && std::abs(lead) > straining &&
                           progress < least_progress;
      stall.seconds = stalled ? stall.seconds + seconds : 0;
      if (!stalled || progress < 0) stall.from = positions[servo];
      if (stall.seconds > patience) return servo;
    }
    return std::nullopt;
  }

 private:
  struct Stall {
    float from = 0;
    float seconds = 0;
  };
  std::vector<Stall> stalls_;
};

}  // namespace deft
