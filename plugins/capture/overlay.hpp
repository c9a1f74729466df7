#pragma once

#include "footage.hpp"
#include "refine.hpp"
#include "request.hpp"

namespace deft::capture {

/// Writes the video again with the estimates drawn on it, and a bar for the confidence. `fitted`
/// has each frame's refined motion, in the camera's frame, or null; `object` is null if there is
/// none.
void write_overlay(const Request& request, const Footage& footage,
                   const std::vector<const Motion::Frame*>& fitted, const Object* object,
                   const Path& file);

}  // namespace deft::capture
