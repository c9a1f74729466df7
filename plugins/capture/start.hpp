// First guesses, from which the whole motion's fit converges.
#pragma once

#include "fit.hpp"

namespace deft::capture {

/// From the capture's points, or an adult's usual ones if it has only pixels.
HandShape measure_hand(const Capture& filtered);

/// Each frame by itself. Those without a sighting take their neighbours'.
std::vector<Moment> fit_each_frame(const Capture& filtered, const Noise& noise, const HandShape& shape);

/// One image cannot tell a large, far hand from a small, near one. This is the factor on its size
/// and distance that depth images show, or else that with which it holds the object; or 1.
float find_hand_scale(const Capture& capture, const HandShape& shape, const Object* object,
                      const std::vector<Moment>& moments);

/// Marks the object as resting before it first moves and after it last does, and as held while it
/// moves with a fingertip near it.
void mark_phases(const Noise& noise, const HandShape& shape, const Object& object, std::vector<Moment>& moments);

}  // namespace deft::capture
