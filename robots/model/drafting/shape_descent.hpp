// Moves and resizes a given number of shapes to fit probes.
#pragma once

#include "mesh_fit.hpp"

namespace deft::urdf_robot {

struct Piece {
  Shape shape;
  bool capsule = false;  ///< It may grow along z only.
};

struct Cover {
  std::vector<Piece> pieces;
  std::vector<int> nearest{};   ///< Per probe: the piece that it touches, or -1 for an exact shape.
  std::vector<float> misses{};  ///< Per probe, in tolerances; negative if the piece stands proud.
  double cost = 0;
  float worst = 0;  ///< Of the misses' sizes.

  Cover(std::vector<Piece> given, const std::vector<Probe>& probes);
  [[nodiscard]] bool fits() const { return worst <= 1; }
};

/// The share of the cost that is due to one miss. It is steep, so that the worst ones rule.
float cost_of(float miss);

/// By Levenberg-Marquardt.
Cover descend(Cover cover, const std::vector<Probe>& probes, int iterations);

}  // namespace deft::urdf_robot
