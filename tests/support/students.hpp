#pragma once

#include "support.hpp"

namespace deft::test {

/// Distills briefly into `run`, with next to no evaluation. `arguments` start with the teachers.
inline Process::Result distill_briefly(const Path& run, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "distill");
  arguments.insert(arguments.end(), {"--out", run, "--json", "--set", "run.selection_episodes=1",
                                     "--set", "run.closing_episodes=2"});
  return run_deft(arguments);
}

}  // namespace deft::test
