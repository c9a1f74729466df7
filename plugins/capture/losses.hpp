#pragma once

#include "refine.hpp"

namespace deft::capture {

/// A run of lost frames.
struct Loss {
  int first = 0;
  int last = 0;
  std::string cause;  ///< With the seconds.
};

std::vector<Loss> find_losses(const Capture& capture, const Motion& motion);

/// Gives up as lost whatever a loss parts from the object's motion, such as a hand that is busy
/// elsewhere before. Returns the causes of the losses that part the motion itself.
std::vector<std::string> keep_unbroken(const Capture& capture, Motion& motion);

}  // namespace deft::capture
