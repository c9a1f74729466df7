// When a demo's hands work on its object, whatever they do with it.
#pragma once

#include <deft/services/demo.hpp>
#include <vector>

namespace deft {

/// Frames of a demo, both included, in which a hand moves the object or keeps it up.
struct Hold {
  int first = 0;
  int last = 0;
};

/// In order. A hand that stays idle, or only rests on the object, has none.
std::vector<Hold> find_holds(const Demo& demo, int hand);

/// The most that the object is ever clear of the table, m.
float highest_lift(const Demo& demo);

}  // namespace deft
