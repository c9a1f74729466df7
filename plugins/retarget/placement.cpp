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
  std::vector<Joints> path;
  float cost = 0;
};

/// Gives up once the cost passes `bound`.
Trial follow(const WristPath& wanted, const Pose& frame, const Joints& seed, int stride,
             float bound) {
  const Arm& arm = *wanted.arm;
  const std::vector<Pose>& wrists = wanted.wrists;
  const int grasp_frame = wanted.grasp_frame;
  const int frames = static_cast<int>(wrists.size());
  Trial trial{std::vector<Joints>(frames)};
  std::vector<Joints>& path = trial.path;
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

/// A quick trial from each seed, and the best of them.
Trial judge(const WristPath& wanted, const Pose& frame, float bound) {
  const int stride = std::clamp(static_cast<int>(wanted.wrists.size()) / judged_frames, 1, 6);
  Trial best{{}, unlimited};
  for (const float turn : last_joint_seeds) {
    Joints seed = wanted.arm->rest();
    seed[seed.size() - 1] += turn;
    Trial trial = follow(wanted, frame, seed, stride, std::min(bound, best.cost));
    if (trial.cost < best.cost) best = std::move(trial);
  }
  return best;
}

/// Zero if two wrists lie as their arms' bases do when they meet, and large if the arms would
/// cross.
float crossing(const std::vector<WristPath>& paths, const Pose& frame) {
  if (paths.size() < 2) return 0;
  const int meeting = paths[1].grasp_frame;
  const Vec3 apart =
      frame.orientation * (paths[1].wrists[meeting].position - paths[0].wrists[meeting].position);
  return 3 *
         (1 - apart.normalized().dot((paths[1].arm->base() - paths[0].arm->base()).normalized()));
}

}  // namespace

Placement place_demo(const std::vector<WristPath>& paths) {
  Placement best;
  float least = unlimited;
  for (const float distance : distances) {
    for (int heading = 0; heading < headings; ++heading) {
      Placement tried{{workcell::arm_base() + Vec3(distance, 0, 0),
                       rotation(Vec3::UnitZ(), 2 * pi * static_cast<float>(heading) / headings)},
                      {}};
      float cost = crossing(paths, tried.demo_frame);
      for (const WristPath& path : paths) {
        Trial trial = judge(path, tried.demo_frame, least - cost);
        cost += trial.cost;
        tried.arms.push_back(std::move(trial.path));
      }
      if (cost >= least) continue;
      least = cost;
      best = std::move(tried);
    }
  }
  for (std::size_t arm = 0; const WristPath& path : paths) {
    std::vector<Joints>& joints = best.arms[arm++];
    joints = follow(path, best.demo_frame, joints[path.grasp_frame], 1, unlimited).path;
  }
  return best;
}

}  // namespace deft::retargeting
