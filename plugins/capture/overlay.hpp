#pragma once

#include "refine.hpp"
#include "watch.hpp"

namespace deft::capture {

/// Writes the video again with the motion drawn on it, and a bar for the confidence. The motion is
/// in the camera's frame; `object` is null if there is none.
void write_overlay(const Request& request, const Footage& footage, const Motion& motion,
                   const Object* object, const Path& file);

}  // namespace deft::capture
