// Conformance checks that any robot or task should pass. Each result has "passed" and "problems".
#pragma once

#include <deft/task.hpp>

namespace deft {

/// Describes a robot, and checks that its servos hold it still on every backend. If `out` names a
/// folder, it gets a picture, NAME.deft.png, and for a URDF a drafted description, NAME.deft.json.
Json check_robot(const Catalog& catalog, const std::string& name, const Path& out = {});

/// Describes a task, and checks on every backend that its values are finite, that the same seed
/// gives the same episode at any batch size, and that a reset leaves nothing of the last episode.
Json check_task(const Task& task, std::uint64_t seed = 0);

}  // namespace deft
