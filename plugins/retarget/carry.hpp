#pragma once

#include <deft/services/holds.hpp>

namespace deft::retargeting {

/// When one hand has the object.
struct Carry {
  std::vector<Hold> holds;  ///< In order. A hand that stays idle has none.

  /// Where solving starts, since the grasp matters most.
  [[nodiscard]] int first_frame() const { return holds.empty() ? 0 : holds.front().first; }
  /// Frames from the nearest hold; not above zero within one.
  [[nodiscard]] float outside(int frame) const;
};

/// One for each hand of a pick-up, each with one hold: the last hand lets go only if the object
/// ends on the table.
std::vector<Carry> find_carries(const Demo& demo);
/// One for each hand of any motion, by when the hand touches the object and it moves.
std::vector<Carry> find_contacts(const Demo& demo);

}  // namespace deft::retargeting
