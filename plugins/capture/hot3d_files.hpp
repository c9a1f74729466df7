// The trajectories of a HOT3D sequence. Times are in nanoseconds.
#pragma once

#include <map>
#include <set>

#include "umetrack.hpp"

namespace deft::capture {

using Track = std::map<std::int64_t, Pose>;
/// dynamic_objects.csv, by each object's uid.
std::map<std::string, Track> read_objects(const Path& file);

/// For each time, the left hand and the right.
using Hands = std::map<std::int64_t, std::array<std::optional<HandPoints>, 2>>;
/// When a mask file says False for any camera, ns.
std::set<std::int64_t> read_failed_times(const Path& file);
Hands read_hands(const Path& file, const UmeTrackHand& model);

}  // namespace deft::capture
