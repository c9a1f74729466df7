// Conformance checks that any robot or task should pass. Each result has "passed" and "problems".
#pragma once

#include <deft/testing.hpp>  // check_task

namespace deft {

/// Describes a robot, and checks that its servos hold it still on every backend. If `out` names a
/// folder, it gets a picture, NAME.deft.png, and for a URDF a drafted description, NAME.deft.json.
Json check_robot(const Catalog& catalog, const std::string& name, const Path& out = {});

}  // namespace deft
