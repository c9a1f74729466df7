#pragma once

#include <deft/robot.hpp>
#include <memory>
#include <string>
#include <vector>

namespace deft {

struct Solid;

/// A mark painted on an object. Only the renderer reads it.
struct Spot {
  Vec3 center = Vec3::Zero();
  float radius = 0;
  Vec3 color = Vec3::Zero();
};

/// A rigid body: free, or a fixture such as a table.
struct Object {
  std::string name{};
  std::vector<Shape> shapes{};
  Inertia inertia{};
  float friction = 1;  ///< A pair of surfaces uses the mean of its two coefficients.
  Pose pose{};         ///< Where it starts, unless an episode puts it elsewhere.
  bool fixed = false;
  Vec3 color{0.85F, 0.45F, 0.2F};
  std::vector<Spot> spots{};
  std::shared_ptr<const Solid> solid{};  ///< A mesh (solid.hpp), in place of shapes.

  static Object box(std::string name, const Vec3& size, float mass);
};

/// Where a scene is filmed from, with z up in the picture.
struct Viewpoint {
  Vec3 eye{0.6F, -0.6F, 0.9F};
  Vec3 target{0, 0, 0.4F};
  float vertical_fov = radians(35);
};

/// Everything that a physics backend needs. All backends give it the same meaning.
struct Scene {
  Robot robot{};
  std::vector<Object> objects{};
  Vec3 gravity{0, 0, -9.81F};
  float control_period = 1.F / 60;  ///< s
  int substeps = 2;                 ///< Physics steps per control step.
  Viewpoint view{};

  [[nodiscard]] float time_step() const { return control_period / static_cast<float>(substeps); }
  /// Index by name. A wrong name throws InputError with the right ones.
  [[nodiscard]] int object(std::string_view name) const;
  /// Throws InputError that names the first part which cannot be simulated.
  void validate() const;
};

}  // namespace deft
