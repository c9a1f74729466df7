// What the object's motion tells of the hand.
#pragma once

#include "fit.hpp"

namespace deft::capture {

/// One image cannot tell a large, far hand from a small, near one. This is the factor on its size
/// and distance that depth images show, or else that with which it holds the object; or 1.
float find_hand_scale(const Capture& capture, const Noise& noise, const HandShape& shape,
                      const Object* object, const std::vector<Moment>& moments);

/// Marks the object as resting before it first moves and after it last does, and as held while it
/// moves with a fingertip near it.
void mark_phases(const Capture& capture, const Noise& noise, const HandShape& shape,
                 const Object& object, std::vector<Moment>& moments);

}  // namespace deft::capture
