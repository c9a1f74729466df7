#include "rest_search.hpp"

#include <deft/services/arm.hpp>
#include <deft/services/clearance.hpp>

namespace deft::workcell {
namespace {

using Joints = Arm::Joints;

constexpr int seeds = 32;
constexpr int seed_iterations = 60;
constexpr int grasp_iterations = 24;
constexpr float most_miss = 0.005F;   // m, and a tenth of that angle in radians.
constexpr float hand_length = 0.18F;  // From the wrist to the fingertips, m.
/// Of the fingertips above the table, m: at rest, clear of what stands there; and in a grasp, where
/// a hand's open fingers clear the table.
constexpr float rest_height = 0.2F;
constexpr float grasp_height = 0.1F;
constexpr float grasp_spread = 0.1F;                         // To the sides of the work area, m.
constexpr std::array rest_slopes{radians(65), radians(40)};  // Of the fingers, below level.
/// A calibration sweep swings each joint this far from rest, rad.
constexpr float sweep_swing = 0.35F;

// Costs, beside 1 for failing every grasp.
constexpr float strain_cost = 0.5F;   // For a limit or a singularity in every pose.
constexpr float travel_cost = 0.03F;  // Per radian from rest to a grasp.
constexpr float off_centre_cost =
    0.003F;  // Per square radian from the middle of the joints' ranges.
constexpr float later_area_cost = 0.03F;
constexpr float cramped_cost = 0.2F;  // For leaving no room to sweep.

/// The wrist of a hand that comes from the base's side with its palm down.
Pose wrist_behind(const Vec3& fingertips, float slope, float heading, float roll) {
  const Quat turn = rotation(Vec3::UnitZ(), heading) * rotation(Vec3::UnitY(), slope) *
                    rotation(Vec3::UnitX(), pi + roll);
  return {fingertips - turn * Vec3(hand_length, 0, 0), turn};
}

/// In the work area's frame: from above and from the side, low and lifted, left and right.
std::vector<Pose> usual_grasps(float scale, bool left_hand) {
  std::vector<Pose> grasps;
  const float thumb_up = left_hand ? -1 : 1;
  for (const auto& [slope, roll] : {std::pair{80.F, 0.F}, {50.F, 0.F}, {25.F, 70.F}}) {
    for (const float side : {-1.F, 1.F}) {
      for (const float height : {grasp_height, grasp_height + scale * rest_height}) {
        grasps.push_back(wrist_behind({0, side * scale * grasp_spread, height}, radians(slope),
                                      side * radians(25), thumb_up * radians(roll)));
      }
    }
  }
  return grasps;
}

class Search {
 public:
  explicit Search(const Workcell& cell)
      : robot_(limbs_of(cell.robot, false).front().robot),
        arm_(robot_),
        clearance_(robot_, cell.table_height),
        middle_((arm_.lower() + arm_.upper()) / 2),
        scale_(std::min(1.F, reach_of(cell) / usual_reach)),
        grasps_(usual_grasps(scale_, robot_.hands.front().left)) {}

  /// The best of the poses that several starts lead to.
  [[nodiscard]] std::optional<RestPose> over(const Pose& work) const {
    std::optional<RestPose> best;
    Random random;
    for (int seed = 0; seed < seeds; ++seed) {
      // Starts spread out from the middle, so the plainest pose is tried first.
      Joints joints = middle_;
      const float spread = pi * static_cast<float>(seed + 1) / seeds;
      for (float& position : joints) position += random.uniform(-spread, spread);
      const Pose wrist =
          wrist_behind({0, 0, scale_ * rest_height}, rest_slopes[seed % rest_slopes.size()], 0, 0);
      if (!takes(joints, work * wrist, middle_, seed_iterations)) continue;
      const float bound = best ? best->cost : unlimited;
      float cost = cost_of(joints, work, bound);
      if (cost < bound && !has_room_to_sweep(joints)) cost += cramped_cost;
      if (cost < bound) best = {joints, work.position.head<2>(), cost};
    }
    return best;
  }

 private:
  static constexpr float usual_reach = 0.8F;  // m; a shorter arm does everything in less room.

  bool takes(Joints& joints, const Pose& wrist, const Joints& posture, int iterations) const {
    const auto [position, angle] = arm_.reach(joints, wrist, posture, iterations);
    return position < most_miss && angle < 10 * most_miss && clearance_.at(joints).empty();
  }

  [[nodiscard]] float strain(const Joints& joints) const {
    return strain_cost * std::min(1.F, arm_.crowding(joints) + arm_.singularity(joints));
  }

  /// Gives up once it passes `bound`.
  [[nodiscard]] float cost_of(const Joints& rest, const Pose& work, float bound) const {
    float cost = strain(rest) + off_centre_cost * (rest - middle_).squaredNorm();
    for (const Pose& grasp : grasps_) {
      if (cost >= bound) break;
      Joints joints = rest;
      const float own = takes(joints, work * grasp, rest, grasp_iterations)
                            ? strain(joints) + travel_cost * (joints - rest).cwiseAbs().maxCoeff()
                            : 1;
      cost += own / static_cast<float>(grasps_.size());
    }
    return cost;
  }

  [[nodiscard]] bool has_room_to_sweep(const Joints& rest) const {
    for (int joint = 0; joint < arm_.size(); ++joint) {
      for (const float swing : {-sweep_swing, sweep_swing}) {
        Joints swung = rest;
        swung[joint] += swing;
        if (swung[joint] < arm_.lower()[joint] || swung[joint] > arm_.upper()[joint] ||
            !clearance_.at(swung).empty())
          return false;
      }
    }
    return true;
  }

  Robot robot_;
  Arm arm_;
  Clearance clearance_;
  Joints middle_;
  float scale_;
  std::vector<Pose> grasps_;
};

}  // namespace

float reach_of(const Workcell& cell) {
  constexpr int samples = 2000;
  const Hand& hand = cell.robot.hands.front();
  Random random;
  float reach = 0;
  for (int sample = 0; sample < samples; ++sample) {
    const Pose palm = link_poses(cell.robot, random_joint_positions(cell.robot, random))[hand.palm];
    reach = std::max(reach, (palm * hand.wrist.position - cell.base.position).head<2>().norm());
  }
  return reach;
}

std::optional<RestPose> find_rest_pose(Workcell cell,
                                       const std::vector<Eigen::Vector2f>& work_areas) {
  const Search search(cell);
  std::optional<RestPose> best;
  float handicap = 0;
  for (const Eigen::Vector2f& area : work_areas) {
    if (best && best->cost <= handicap) break;
    cell.work_area = area;
    if (std::optional<RestPose> found = search.over(cell.work_frame())) {
      found->cost += handicap;
      if (!best || found->cost < best->cost) best = found;
    }
    handicap += later_area_cost;
  }
  return best;
}

}  // namespace deft::workcell
