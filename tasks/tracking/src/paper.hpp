// Dex-X's observations (its Tables 9 and 10) and rewards (Table 7), in the published order.
#pragma once

#include <deft/tracking/control_scheme.hpp>

namespace deft::tracking::paper {

/// The part of `observe` that a student keeps, apart from touch.
void observe_motion(const HandStep& now, Recorder& out);
/// Touch, and the channels that are reserved for contact positions.
void observe_touch(const HandStep& now, std::span<const float> touch, Recorder& out);
void observe(const HandStep& now, Recorder& out);
void observe_privileged(const HandStep& now, Recorder& out);

struct ActionChange {
  float all = 0;  ///< Sums of squares, from one step to the next.
  float arm = 0;
};
void reward(const HandStep& now, ActionChange change, Recorder& terms);

/// How far the lowest moving arm link's origin is under 5 cm above the table, m.
float arm_dip(const HandStep& now);

}  // namespace deft::tracking::paper
