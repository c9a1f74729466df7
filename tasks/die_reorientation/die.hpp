#pragma once

#include <array>
#include <deft/scene.hpp>

namespace deft::die {

inline constexpr int faces = 6;
inline constexpr float side = 0.06F;  ///< m

/// Face 0 has one pip, and so on. In the die's frame; opposite faces sum to seven.
inline Vec3 face_normal(int face) {
  constexpr std::array axis{2, 0, 1, 1, 0, 2};
  return Vec3::Unit(axis[face]) * (face < 3 ? 1.F : -1.F);
}

/// Where DICE wants the die to stay, in the world.
inline Vec3 rest_point() { return {0, -0.39F, 0.56F}; }

/// The hand palm up with its fingers along -y, as in DICE, and the die above it.
Scene make_scene(Robot hand);

/// Of the 24 orientations in which a cube looks the same, the one nearest the identity.
Mat3 nearest_equivalent(const Mat3& orientation);

}  // namespace deft::die
