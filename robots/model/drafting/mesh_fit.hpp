// Fits a few capsules and rounded boxes to a mesh. A fit is judged as a small ball would feel it
// from outside, so inner faces and narrow slots cost nothing, and the mesh need not be closed.
#pragma once

#include "geometry.hpp"

namespace deft::urdf_robot {

/// The centre of a ball that touches the geometry.
struct Probe {
  Vec3 center;
  Vec3 normal;          ///< Of the surface where it touches.
  float clearance = 0;  ///< From the centre to the geometry, m.
  float to_exact = 0;   ///< From the centre to the shapes that need no fitting, m.
  float tolerance = 0;  ///< m

  [[nodiscard]] Vec3 contact() const { return center - clearance * normal; }
  /// How far the fitted shapes, with the exact ones, are from where the ball should touch, m.
  [[nodiscard]] float error(const std::vector<Shape>& fitted) const {
    return std::abs(std::min(to_exact, distance_to(fitted, center)) - clearance);
  }
};

/// All over what can be reached of the mesh, beside the `exact` shapes. They have no tolerance yet.
std::vector<Probe> probes_around(const TriangleMesh& mesh, const std::vector<Shape>& exact);

/// As few shapes as meet every probe's tolerance, or else the best found of at most `most_shapes`.
std::vector<Shape> fit_mesh(const TriangleMesh& mesh, const std::vector<Probe>& probes,
                            std::size_t most_shapes);

}  // namespace deft::urdf_robot
