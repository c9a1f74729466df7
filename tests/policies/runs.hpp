// Short runs of the command line, with next to no evaluation.
#pragma once

#include "support/support.hpp"

namespace deft::test {

inline Process::Result learn_briefly(std::vector<std::string> arguments, const Path& run,
                                     const std::vector<std::string>& settings) {
  arguments.insert(arguments.end(),
                   {"--out", run, "--json", "--set", "run.selections=1", "--set",
                    "run.selection_episodes=1", "--set", "run.closing_episodes=1"});
  for (const std::string& setting : settings) arguments.insert(arguments.end(), {"--set", setting});
  return run_deft(arguments);
}

inline Process::Result succeeded(Process::Result result) {
  CAPTURE(result.out, result.err);
  REQUIRE(result.status == 0);
  return result;
}

/// The message of a command that must exit as for bad input.
inline std::string refused(const Process::Result& result) {
  CAPTURE(result.out, result.err);
  CHECK(result.status == 2);
  return result.err;
}

}  // namespace deft::test
