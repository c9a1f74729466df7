#pragma once

#include <cmath>
#include <cstdint>
#include <deft/math.hpp>

namespace deft {

/// A small generator (SplitMix64) whose draws do not depend on the standard library's version.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(mix(seed)) {}

  /// An independent generator for `key`. This one is left as it was.
  [[nodiscard]] Random fork(std::uint64_t key) const { return Random(state_ ^ mix(key + step)); }

  std::uint64_t bits() { return mix(state_ += step); }
  /// In [0, 1).
  float uniform() { return static_cast<float>(bits() >> 40U) * 0x1p-24F; }
  float uniform(float low, float high) { return low + (high - low) * uniform(); }
  float within(Bounds range) {
    return uniform(static_cast<float>(range.low), static_cast<float>(range.high));
  }
  /// In [0, count).
  int below(int count) { return static_cast<int>(((bits() >> 32U) * count) >> 32U); }
  bool chance(float probability) { return uniform() < probability; }
  float normal() {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * pi * uniform());
  }
  /// Each component uniform within plus or minus `bound`.
  Vec3 in_cube(float bound) {
    return {uniform(-bound, bound), uniform(-bound, bound), uniform(-bound, bound)};
  }
  Vec3 normal3(float sigma) { return sigma * Vec3{normal(), normal(), normal()}; }
  /// Uniform over all rotations.
  Quat orientation() { return Quat{normal(), normal(), normal(), normal()}.normalized(); }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15ULL;

  static constexpr std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EBULL;
    return value ^ (value >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace deft
