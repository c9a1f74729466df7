// A mesh object, in the forms that the backends and the renderer need.
#pragma once

#include <array>
#include <deft/shape.hpp>
#include <vector>

namespace deft {

struct TriangleMesh {
  std::vector<Vec3> vertices;
  std::vector<std::array<int, 3>> triangles;  ///< Anticlockwise from outside.

  void append(const TriangleMesh& other);
};

/// The surface of a shape, in its owner's frame. `facets` is the number along a quarter circle.
TriangleMesh tessellate(const Shape& shape, int facets = 5);

}  // namespace deft
