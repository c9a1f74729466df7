// Which of the hands in a video is the demo's.
#pragma once

#include "footage.hpp"

namespace deft::capture {

/// `side` is "auto", "right" or "left". Both throw InputError, and return the span's frames.

/// With no object to tell by: the one hand that is shown, or that of the given side.
Capture with_only_hand(const Footage& footage, Span span, const std::string& side);

/// The hand that is at the object and moves with it during `motions`, from when it comes into view
/// to when it leaves.
Capture with_handling_hand(const Footage& footage, Span span, const std::vector<Span>& motions,
                           const Object& object, const std::string& side);

}  // namespace deft::capture
