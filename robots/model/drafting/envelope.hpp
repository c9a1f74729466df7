// Single shapes that sum up some geometry, which must not be empty.
#pragma once

#include "geometry.hpp"

namespace deft::urdf_robot {

/// The capsule, or else the much nearer rounded box, that reaches as far in each direction.
Shape envelope_of(const Geometry& geometry);

/// The best capsule, then a rounded box on the frame's axes and one on the geometry's own.
std::array<Shape, 3> envelope_candidates(const Geometry& geometry);

/// The same shape with a capsule's length, or a slab's thickness, along z.
Shape in_standard_axes(const Shape& shape);

}  // namespace deft::urdf_robot
