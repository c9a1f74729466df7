#pragma once

#include "refine.hpp"

namespace deft::capture {

/// Writes demo.json, last, and a copy of the mesh that `description` names. `center` is the
/// centred object's origin in its own frame, or empty if there is no object.
void write_demo(const Path& folder, Json description, bool left, const Motion& motion,
                const std::optional<Vec3>& center);

/// The counts of frames, their mean confidence, and when they were bridged or lost.
Json report_on(const Motion& motion);

}  // namespace deft::capture
