#include <deft/state.hpp>

namespace deft {

void State::clear(const Scene& scene) {
  constexpr std::size_t usual_contacts = 32;
  joint_positions.assign(scene.robot.joints.size(), 0);
  joint_velocities.assign(scene.robot.joints.size(), 0);
  links.resize(scene.robot.links.size());
  objects.clear();
  for (const Object& object : scene.objects) objects.push_back({object.pose});
  contacts.clear();
  contacts.reserve(usual_contacts);
}

Vec3 State::force_on(Part part) const {
  Vec3 total = Vec3::Zero();
  for (const Contact& contact : contacts) total += contact.force_on(part);
  return total;
}

void Dynamics::clear(const Scene& scene) {
  objects.clear();
  for (const Object& object : scene.objects) {
    objects.push_back({.mass = object.inertia.mass, .friction = object.friction});
  }
  kp_scales.assign(scene.robot.actuators.size(), 1);
  kd_scales.assign(scene.robot.actuators.size(), 1);
  robot_friction_scale = 1;
}

}  // namespace deft
