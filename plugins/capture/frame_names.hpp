#pragma once

#include "inputs.hpp"

namespace deft::capture {

/// A keypoint file's hands for each of a video's frames. Entries that all have names may come in
/// any order and skip frames. Throws InputError.
std::vector<std::vector<HandSighting>> hands_by_frame(const Path& file, int frame_count,
                                                      const Progress& progress);

}  // namespace deft::capture
