#include "placement.hpp"

#include <deft/services/reference.hpp>

namespace deft::retargeting {
namespace {

constexpr int headings = 18;
constexpr std::array distances{0.55F, 0.45F, 0.65F};  // From the base, m.
constexpr std::array last_joint_seeds{-1.6F, 1.6F};
constexpr int judged_frames = 24;
constexpr float comfortable_room = 0.45F;  // From a joint's limit, rad; augmentation needs it.

/// Zero when the wrist is where it should be, with room at every limit and above the table.
float strain(const Arm& arm, const Joints& joints, Arm::Miss miss) {
  const Joints room = (joints - arm.lower()).cwiseMin(arm.upper() - joints);
  const float crowding = (1 - room.array() / comfortable_room).max(0).square().sum();
  const float dip = std::max(0.F, workcell::table_height + 0.02F - arm.lowest_point(joints));
  return 100 * (miss.position + 0.2F * miss.rotation) + crowding + 30 * dip;
}

struct Trial {
  Placement placement;
  float cost = 0;
};

/// Gives up once the cost passes `bound`.
Trial follow(const Arm& arm, const std::vector<Pose>& wrists, int grasp_frame, const Pose& frame,
             const Joints& seed, int stride, float bound) {
  const int frames = static_cast<int>(wrists.size());
  Trial trial{{frame, std::vector<Joints>(frames)}};
  std::vector<Joints>& path = trial.placement.arm;
  outward_from(grasp_frame, frames, stride, [&](int index, int neighbour) {
    if (trial.cost > bound) return;
    const Pose goal = frame * wrists[index];
    Joints& joints = path[index] = index == neighbour ? seed : path[neighbour];
    // As in the paper, the base joint is held while the arm first finds the wrist.
    if (index == neighbour) arm.reach(joints, goal, seed, 20, /*hold_base=*/true);
    const Arm::Miss miss = arm.reach(joints, goal, arm.rest(), index == neighbour ? 20 : 6);
    // Errors matter most while the object is held. Travel costs time.
    const float weight = (index >= grasp_frame ? 2.F : 1.F) * static_cast<float>(stride) /
                         static_cast<float>(frames);
    trial.cost += weight * strain(arm, joints, miss) +
                  0.1F * (joints - path[neighbour]).cwiseAbs().maxCoeff();
  });
  return trial;
}

}  // namespace

Placement place_demo(const Arm& arm, const std::vector<Pose>& wrists, int grasp_frame) {
  const int stride = std::clamp(static_cast<int>(wrists.size()) / judged_frames, 1, 6);
  Trial best{{}, unlimited};
  for (const float distance : distances) {
    for (int heading = 0; heading < headings; ++heading) {
      const Pose frame{workcell::arm_base() + Vec3(distance, 0, 0),
                       rotation(Vec3::UnitZ(), 2 * pi * static_cast<float>(heading) / headings)};
      for (const float turn : last_joint_seeds) {
        Joints seed = arm.rest();
        seed[arm.size() - 1] += turn;
        Trial trial = follow(arm, wrists, grasp_frame, frame, seed, stride, best.cost);
        if (trial.cost < best.cost) best = std::move(trial);
      }
    }
  }
  return follow(arm, wrists, grasp_frame, best.placement.demo_frame,
                best.placement.arm[grasp_frame], 1, unlimited)
      .placement;
}

}  // namespace deft::retargeting
