#pragma once

#include <deft/json.hpp>
#include <vector>

namespace deft::die {

struct Completion {
  int face = 0;
  int steps = 0;  ///< From the command to the end of its hold.
};

void report(const std::vector<Completion>& completed, int open_face, bool dropped,
            double control_period, Json& episode);

/// DICE's metrics.
void summarize(const std::vector<Json>& episodes, Json& summary);

}  // namespace deft::die
