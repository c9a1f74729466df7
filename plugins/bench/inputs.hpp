// Inputs of any size, all made from the shipped demo cube_lift.
#pragma once

#include <deft/services/demo.hpp>

namespace deft::bench {

/// Writes a demo that is `slowdown` times as long. With `triangles`, its object is a mesh of about
/// that many, which has a waist and so is not convex. Returns the demo.json.
Path write_demo(const Catalog& catalog, const Path& folder, int slowdown, int triangles = 0);

/// Films that demo, as FilmSet::film does.
void write_video(const Catalog& catalog, const Path& folder, int slowdown);

}  // namespace deft::bench
