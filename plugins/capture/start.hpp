#pragma once

#include "fit.hpp"

namespace deft::capture {

/// Fits each frame by itself, as a start for the whole motion's fit. Those without a sighting take
/// their neighbours'.
std::vector<FrameState> fit_each_frame(const Capture& filtered, const Noise& noise,
                                       const HandShape& shape);

}  // namespace deft::capture
