#pragma once

#include "request.hpp"

namespace deft::capture {

/// Writes one HTML file that holds the first frame and the mesh, on which matching points are
/// clicked and saved as a first pose. Returns a report.
Json write_pose_page(const Request& request);

}  // namespace deft::capture
