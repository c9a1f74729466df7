#pragma once

#include <deft/files.hpp>
#include <string>
#include <vector>

namespace deft {

/// Where a child runs, and its streams. What is not given is the parent's.
struct Wiring {
  Path folder{};
  int socket = -1;  ///< For both its input and its output.
  Path output{};    ///< Files, which are made.
  Path errors{};
};

/// Starts a program from PATH, with no shell, and returns its process id. Throws std::system_error.
int start_child(std::vector<std::string> arguments, const Wiring& wiring);

}  // namespace deft
