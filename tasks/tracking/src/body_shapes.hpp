#pragma once

#include <deft/tracking/clips.hpp>

namespace deft::tracking {

/// Fills in what follows from the shapes of the clip's bodies: their symmetries, and the object's
/// support polygon, shape code and room for its centre of mass.
void describe_bodies(Clip& clip);

}  // namespace deft::tracking
