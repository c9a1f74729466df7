#pragma once

#include "footage.hpp"

namespace deft::capture {

/// A time in which the object keeps its place: on the table, or in a hand that pauses.
struct Still {
  Span span;
  Pose pose;
  bool firm = false;  ///< Steadier than a hand can hold it.
};

/// In order. One may span frames in which the object is hidden, if it is then found where it was.
std::vector<Still> find_stills(const Footage& footage, const Object& object);

}  // namespace deft::capture
