#pragma once

#include <deft/services/controller.hpp>

namespace deft {

/// Runs the controller against a stand-in for about `seconds`, on this thread. The result has the
/// times of its steps, and of simulating the student's cloud, Dex-X's, and a whole depth image.
Json benchmark_student(const Catalog& catalog, const std::string& policy,
                       const ControllerSettings& settings, double seconds);

}  // namespace deft
