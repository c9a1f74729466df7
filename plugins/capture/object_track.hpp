#pragma once

#include "stills.hpp"

namespace deft::capture {

/// Where the object is hidden but is then found where it was, it has stayed there.
void fill_hidden_stills(const std::vector<Still>& stills, Footage& footage);

/// The mesh's pose in the camera's frame as CSV, with short gaps interpolated. `center` is the
/// centred object's origin in the mesh's frame.
void write_object_track(const Path& file, const Footage& footage, const Vec3& center);

}  // namespace deft::capture
