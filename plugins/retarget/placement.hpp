// Stage 1: where on the table a demo is performed, and the arm's path for its wrist.
#pragma once

#include <deft/services/arm.hpp>

namespace deft::retargeting {

using Joints = Arm::Joints;

/// What one arm is to follow, in the demo's frame.
struct WristPath {
  const Arm* arm = nullptr;
  std::vector<Pose> wrists;
  int grasp_frame = 0;
};

/// The part of a workcell's table on which demos are placed.
struct WorkArea {
  explicit WorkArea(const Scene& scene);

  Vec3 under_base;  ///< On the table's top.
  Vec3 outward;     ///< From there to the middle.
};

struct Placement {
  Pose demo_frame;                        ///< In the workcell.
  std::vector<std::vector<Joints>> arms;  ///< For each path, a pose per frame.
};

/// Tries headings and distances from the base, and keeps what the arms follow best. A recording
/// has no robot in it, so the person's own heading may well put the hand behind the arm.
Placement place_demo(const std::vector<WristPath>& paths, const WorkArea& area);

/// Calls `visit(frame, neighbour)` for every `stride`th frame: `start` with itself, and the others
/// outward from it, each with the one visited before.
template <class Visit>
void outward_from(int start, int frames, int stride, Visit visit) {
  visit(start, start);
  for (int frame = start + stride; frame < frames; frame += stride) visit(frame, frame - stride);
  for (int frame = start - stride; frame >= 0; frame -= stride) visit(frame, frame + stride);
}

}  // namespace deft::retargeting
