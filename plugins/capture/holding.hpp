// What the object's motion tells of the hand.
#pragma once

#include "fit.hpp"

namespace deft::capture {

/// One image cannot tell a large, far hand from a small, near one. This is the factor on its size
/// and distance that depth images show, or else that with which it holds the object; or 1.
float find_hand_scale(const Capture& capture, const Noise& noise, const HandShape& shape,
                      const Object* object, const std::vector<FrameState>& states);

/// Whether two of the hand's pixels are on the object or close beside it, as those of a hand that
/// holds it are. Its distance is too unsure to ask for more than that it is about the object's.
bool looks_touching(const HandSighting& hand, const Pinhole& camera, const Object& object,
                    const Pose& pose);

/// A hand that is not seen moves with the object that it was or will be seen to hold. Returns for
/// each frame whether it does.
std::vector<bool> carry_hidden_hand(const Capture& capture, const Noise& noise,
                                    const HandShape& shape, const Object& object,
                                    std::vector<FrameState>& states);

/// Marks the object as resting before it first moves and after it last does, and as held while it
/// moves with the hand at it.
void mark_phases(const Capture& capture, const Noise& noise, const HandShape& shape,
                 const Object& object, const std::vector<bool>& carried,
                 std::vector<FrameState>& states);

}  // namespace deft::capture
