#pragma once

#include <deft/services/demo.hpp>
#include <limits>

namespace deft::retargeting {

/// When one hand carries the object.
struct Carry {
  int lift = 0;
  int release = std::numeric_limits<int>::max() / 2;

  /// Frames before the lift or after the release; negative between them.
  [[nodiscard]] float outside(int frame) const {
    return static_cast<float>(std::max(lift - frame, frame - release));
  }
};

/// One for each hand. The last lets go only if the object ends on the table.
std::vector<Carry> find_carries(const Demo& demo);

}  // namespace deft::retargeting
