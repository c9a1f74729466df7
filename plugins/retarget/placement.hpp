// Stage 1: where on the table a demo is performed, and the arm's path for its wrist.
#pragma once

#include "arm.hpp"

namespace deft::retargeting {

struct Placement {
  Pose demo_frame;  ///< In the workcell.
  std::vector<Joints> arm;
};

/// Tries headings and distances from the base, and keeps what the arm follows best. A recording
/// has no robot in it, so the person's own heading may well put the hand behind the arm.
Placement place_demo(const Arm& arm, const std::vector<Pose>& wrists, int grasp_frame);

/// Calls `visit(frame, neighbour)` for every `stride`th frame: `start` with itself, and the others
/// outward from it, each with the one visited before.
template <class Visit>
void outward_from(int start, int frames, int stride, Visit visit) {
  visit(start, start);
  for (int frame = start + stride; frame < frames; frame += stride) visit(frame, frame - stride);
  for (int frame = start - stride; frame >= 0; frame -= stride) visit(frame, frame + stride);
}

}  // namespace deft::retargeting
