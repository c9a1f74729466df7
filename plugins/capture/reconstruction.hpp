#pragma once

#include "request.hpp"

namespace deft::capture {

/// From a video to one demo, or to one for each handling. Returns a report.
Json reconstruct(const Request& request);

}  // namespace deft::capture
