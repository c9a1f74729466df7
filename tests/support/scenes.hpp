// Small scenes whose motion is known in closed form.
#pragma once

#include <deft/scene.hpp>

namespace deft::test {

inline constexpr float gravity = 9.81F;
inline constexpr float die_mass = 0.216F;

inline Object make_die(float height) {
  Object die = Object::box("die", Vec3::Constant(0.06F), die_mass);
  die.pose.position.z() = height;
  return die;
}

/// Its top is the plane z = 0.
inline Object make_table() {
  Object table = Object::box("table", {2, 2, 0.1F}, 1);
  table.pose.position.z() = -0.05F;
  table.fixed = true;
  return table;
}

/// A rod of 0.1 kg and 0.2 m along +x on a hinge about y, so that gravity turns it the positive
/// way. It has no collision shape.
inline constexpr float rod_mass = 0.1F;
inline constexpr float rod_length = 0.2F;
inline constexpr float rod_inertia = rod_mass * (rod_length * rod_length / 3 + 1e-4F / 12);
inline constexpr float rod_weight_torque = rod_mass * gravity * rod_length / 2;

inline Scene make_rod(Joint joint = {}) {
  joint.name = "hinge";
  joint.axis = Vec3::UnitY();
  Scene scene;
  scene.robot.add(
      {.name = "rod",
       .inertia = Inertia::solid_box(rod_mass, {rod_length, 0.01F, 0.01F}, {rod_length / 2, 0, 0})},
      joint);
  return scene;
}

}  // namespace deft::test
