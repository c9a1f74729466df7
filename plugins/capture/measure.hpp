#pragma once

#include "fit.hpp"

namespace deft::capture {

/// The hand's proportions: from the capture's points, or else those that best explain its pixels.
HandShape measure_hand(const Capture& filtered, const Noise& noise);

}  // namespace deft::capture
