#pragma once

#include <deft/services/capture.hpp>

namespace deft::capture {

/// A point of a mesh, in metres, and where a picture shows it.
struct Click {
  Vec3 point;
  Pixel pixel;
};

/// From the mesh's frame to the camera's. Throws InputError if the clicks fix no pose.
Pose pose_from_clicks(std::vector<Click> clicks, const Pinhole& camera);

}  // namespace deft::capture
