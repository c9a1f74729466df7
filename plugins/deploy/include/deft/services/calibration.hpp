// Dex-X's arm calibration: the damping with which the model's arm follows a sine as the real one
// does.
#pragma once

#include <deft/catalog.hpp>
#include <vector>

namespace deft {

/// Writes the targets to replay as a .csv: 0.3 rad at 0.2 Hz on each arm joint in turn, `about` a
/// position for each, or else the rest pose. Throws InputError if the robot would come near the
/// table, itself or a joint's limit. `settings` describe its workcell, as in
/// "workcell.arm=ARM.urdf".
Json write_sweep(const Catalog& catalog, const std::string& robot, const Path& out,
                 const std::vector<float>& about = {},
                 const std::vector<std::string>& settings = {});

/// `log` is such a file with a column of measured positions for each joint. The result has each
/// joint's damping, with the correlation, lag and error before and after, and "set": the option
/// that applies it to a task.
Json calibrate_arm(const Catalog& catalog, const std::string& robot, const Path& log,
                   const std::vector<std::string>& settings = {});

}  // namespace deft
