#pragma once

#include <deft/tracking/clips.hpp>

namespace deft::tracking {

/// Throws InputError, with the cause, if the object starts where a student with this `camera` would
/// be blind to it. One that sees a cloud is `cropped`; one that sees an image is not.
void require_object_in_sight(const Catalog& catalog, const Clip& clip, const Options& camera,
                             bool cropped);

}  // namespace deft::tracking
