#include "placement.hpp"

#include <deft/services/reference.hpp>
#include <ranges>

namespace deft::retargeting {
namespace {

constexpr int headings = 18;
constexpr std::array distances{0.55F, 0.45F, 0.65F};  // From the base in Dex-X's workcell, m.
constexpr std::array last_joint_seeds{-1.6F, 1.6F};   // rad from rest: the palm to either side.
constexpr int judged_frames = 24;
constexpr float table_room = 0.02F;  // m
// Costs, beside 1 for a joint at its limit.
constexpr float miss_cost = 100;           // Per metre.
constexpr float metres_per_radian = 0.2F;  // From the wrist to the fingertips.
constexpr float dip_cost = 30;             // Per metre.
constexpr float travel_cost = 0.1F;        // Per radian.
constexpr float crossing_cost = 3;

/// Zero when the wrist is where it should be, with room at every limit and above the table.
float strain(const Arm& arm, const Joints& joints, Arm::Miss miss, float table_height) {
  const float dip = std::max(0.F, table_height + table_room - arm.lowest_point(joints));
  // An arm with a joint to spare can move around a singularity.
  const float singularity = arm.size() > 6 ? 0 : arm.singularity(joints);
  return miss_cost * (miss.position + metres_per_radian * miss.rotation) + arm.crowding(joints) +
         dip_cost * dip + singularity;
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
    trial.cost += weight * strain(arm, joints, miss, frame.position.z()) +
                  travel_cost * (joints - path[neighbour]).cwiseAbs().maxCoeff();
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
  return crossing_cost *
         (1 - apart.normalized().dot((paths[1].arm->base() - paths[0].arm->base()).normalized()));
}

}  // namespace

WorkArea::WorkArea(const Scene& scene)
    : under_base(workcell::arm_base(scene)),
      outward(scene.objects[workcell::object].pose.position - under_base) {
  under_base.z() = workcell::table_top(scene);
  outward.z() = 0;
}

Placement place_demo(const std::vector<WristPath>& paths, const WorkArea& area) {
  const float middle = area.outward.norm();
  const float ahead = std::atan2(area.outward.y(), area.outward.x());
  // A short arm has less room; a long one must still stay in the camera's view.
  const float spread = std::min(1.F, middle / Workcell::standard_work_distance);
  Placement best;
  float least = unlimited;
  for (const float standard : distances) {
    const float distance = middle + spread * (standard - Workcell::standard_work_distance);
    for (int heading = 0; heading < headings; ++heading) {
      Placement tried{
          {area.under_base + distance * area.outward.normalized(),
           rotation(Vec3::UnitZ(), ahead + 2 * pi * static_cast<float>(heading) / headings)},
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
  for (const auto [arm, path] : std::views::enumerate(paths)) {
    std::vector<Joints>& joints = best.arms[arm];
    joints = follow(path, best.demo_frame, joints[path.grasp_frame], 1, unlimited).path;
  }
  return best;
}

}  // namespace deft::retargeting
