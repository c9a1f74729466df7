#pragma once

#include <deft/scene.hpp>
#include <span>
#include <vector>

namespace deft {

/// A frame's pose and velocity, in world axes. `velocity` is that of the frame's origin.
struct BodyState {
  Pose pose{};
  Vec3 velocity = Vec3::Zero();
  Vec3 angular_velocity = Vec3::Zero();

  [[nodiscard]] Vec3 velocity_at(const Vec3& point) const {
    return velocity + angular_velocity.cross(point - pose.position);
  }
};

/// A robot link or an object. The index that does not apply is -1.
struct Part {
  int link = -1;
  int object = -1;

  static Part of_link(int index) { return {.link = index}; }
  static Part of_object(int index) { return {.object = index}; }
  bool operator==(const Part&) const = default;
};

/// A point that carried load in the last physics step, in world axes.
struct Contact {
  Part first;
  Part second;
  Vec3 position;
  Vec3 normal;  ///< Unit vector from `second` into `first`.
  Vec3 force;   ///< On `first`, N, friction included.

  /// The force on `part`; zero if it is neither of the two.
  [[nodiscard]] Vec3 force_on(Part part) const {
    if (part == first) return force;
    return part == second ? Vec3(-force) : Vec3::Zero();
  }
};

/// One copy of a scene at one instant. Vectors are indexed as in the Scene.
struct State {
  std::vector<float> joint_positions;
  std::vector<float> joint_velocities;
  std::vector<BodyState> links;
  std::vector<BodyState> objects;
  std::vector<Contact> contacts;

  State() = default;
  explicit State(const Scene& scene) { clear(scene); }
  /// Joints at zero, objects at their default poses, all at rest. Link states are left unset.
  void clear(const Scene& scene);
  /// The summed contact force on `part`, N.
  [[nodiscard]] Vec3 force_on(Part part) const;
};

/// What may differ between copies of one scene. Values are absolute or relative to the Scene, so
/// randomising them again never compounds.
struct Dynamics {
  struct Body {
    float mass = 0;                     ///< kg. The inertia scales with it.
    Vec3 center_offset = Vec3::Zero();  ///< Added to the centre of mass, in the object's frame.
    float friction = 1;
  };
  std::vector<Body> objects;
  std::vector<float> kp_scales;  ///< One per actuator.
  std::vector<float> kd_scales;
  float robot_friction_scale = 1;

  Dynamics() = default;
  explicit Dynamics(const Scene& scene) { clear(scene); }
  /// Back to the scene's own values.
  void clear(const Scene& scene);
};

}  // namespace deft
