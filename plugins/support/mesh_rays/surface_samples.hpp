#pragma once

#include <deft/solid.hpp>

namespace deft {

struct SurfaceSample {
  Vec3 point;
  Vec3 normal;  ///< Of unit length.
};

float surface_area(const TriangleMesh& mesh);

/// About `count` points, spread evenly by area. The same mesh always gives the same ones.
std::vector<SurfaceSample> surface_samples(const TriangleMesh& mesh, int count);

}  // namespace deft
