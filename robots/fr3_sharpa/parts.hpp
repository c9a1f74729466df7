#pragma once

#include <deft/robot.hpp>

namespace deft::fr3_sharpa {

/// Dex-X's friction for every surface but the finger pads.
inline constexpr float shell_friction = 0.1F;

/// `moments` are xx, yy, zz and `products` xy, xz, yz, about the centre of mass.
inline Inertia make_inertia(float mass, const Vec3& center, const Vec3& moments,
                            const Vec3& products) {
  Mat3 tensor;
  tensor << moments.x(), products.x(), products.y(), products.x(), moments.y(), products.z(),
      products.y(), products.z(), moments.z();
  return {mass, center, tensor};
}

inline Quat about_x(float degrees) { return rotation(Vec3::UnitX(), radians(degrees)); }
inline Quat about_y(float degrees) { return rotation(Vec3::UnitY(), radians(degrees)); }
inline Quat about_z(float degrees) { return rotation(Vec3::UnitZ(), radians(degrees)); }

Robot make_arm();
Robot make_hand(bool left);

}  // namespace deft::fr3_sharpa
