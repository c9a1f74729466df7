#pragma once

#include <deft/solid.hpp>

namespace deft::assets {

/// The boundary of all that the triangles cut off from outside, whatever their winding, overlaps
/// and inner walls. It is sampled on a lattice, so gaps under `spacing` are sealed and sheets
/// thinner than that vanish, unless `thicken` moves the boundary out by one `spacing`.
TriangleMesh outer_boundary(const TriangleMesh& mesh, float spacing, bool thicken);

}  // namespace deft::assets
