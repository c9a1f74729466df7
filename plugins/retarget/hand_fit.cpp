#include "hand_fit.hpp"

#include <deft/kinematics.hpp>
#include <deft/services/reference.hpp>
#include <deft/solid.hpp>
#include <ranges>

namespace deft::retargeting {
namespace {

// Dex-X's weights.
constexpr std::array<float, human_fingers> finger_weights{25, 15, 10, 7, 5};
constexpr std::array level_weights{0.3F, 0.4F, 0.6F, 1.F};
constexpr float wrist_weight = 0.05F;
constexpr float arm_speed_weight = 1e-3F;
constexpr float hand_speed_weight = 1e-4F;

// Ours, in the same units.
constexpr float contact_stiffness = 6000;
constexpr float steady_wrist_weight = 20;
constexpr float self_stiffness = 500;
constexpr float touch_weight = 2;  // Times that of a finger's tip.
constexpr float posture_weight = 2e-3F;
constexpr float table_clearance = 0.002F;  // m
constexpr float arm_clearance = 0.012F;
constexpr float opening = 0.02F;

int keypoint_count(const Hand& hand) {
  std::size_t count = 1;
  for (const Finger& finger : hand.fingers) count += finger.keypoints.size();
  return static_cast<int>(count);
}

/// A lattice over the shape's inner box. Balls too small to fill a box stand on its faces only, and
/// further apart, as there would otherwise be thousands.
std::vector<Vec3> ball_centers(const Shape& shape) {
  constexpr float least_spacing = 0.004F;  // m
  const float filling = 0.7F * shape.radius;
  const float sparse = std::max(2 * least_spacing, shape.bounding_radius() / 6);
  const bool hollow = shape.dimensions() >= 2 && filling < sparse;
  const float spacing = hollow ? sparse : std::max(filling, least_spacing);
  const Eigen::Vector3i steps = (2 * shape.half_extents / spacing).array().ceil().cast<int>();
  const Eigen::Vector3i count = steps.array() + 1;
  std::vector<Vec3> centers;
  for (int index = 0; index < count.prod(); ++index) {
    const Eigen::Vector3i cell(index % count.x(), index / count.x() % count.y(),
                               index / (count.x() * count.y()));
    if (hollow && (cell.array() > 0 && cell.array() < steps.array()).all()) continue;
    const Vec3 share =
        (2 * cell - steps).cast<float>().cwiseQuotient(steps.cwiseMax(1).cast<float>());
    centers.push_back(shape.pose * Vec3(share.cwiseProduct(shape.half_extents)));
  }
  return centers;
}

}  // namespace

HandFit::HandFit(const Scene& scene, const Arm& arm)
    : scene_(scene),
      table_height_(workcell::table_top(scene)),
      robot_(scene.robot),
      hand_(robot_.hands.front()),
      lower_(robot_.joints.size()),
      upper_(robot_.joints.size()),
      covers_(robot_.links.size()),
      blank_(robot_) {
  for (const Actuator& actuator : robot_.actuators) {
    lower_[actuator.joint] = actuator.lower;
    upper_[actuator.joint] = actuator.upper;
  }
  lower_.head(arm.size()) = arm.lower();
  upper_.head(arm.size()) = arm.upper();

  for (int link = 0; link < std::ssize(covers_); ++link) {
    if (joints_above(robot_, link).empty()) continue;
    Cover& cover = covers_[link];
    for (const Shape& shape : robot_.links[link].shapes) {
      for (const Vec3& center : ball_centers(shape)) cover.balls.push_back({center, shape.radius});
    }
    cover.bound = {Vec3::Zero(), 0};
    for (const Ball& ball : cover.balls) cover.bound.center += ball.center / cover.balls.size();
    for (const auto& [center, radius] : cover.balls)
      cover.bound.radius =
          std::max(cover.bound.radius, (center - cover.bound.center).norm() + radius);
  }
}

SurfaceDistance HandFit::from_object(const Pose& object, const Vec3& point) const {
  const auto [length, normal] = distance(scene_.objects[workcell::object], object.to_local(point));
  return {length, object.orientation * normal};
}

void HandFit::track(const Goal& goal, Equations& equations) const {
  const Pose wrist = equations.pose(hand_.palm) * hand_.wrist;
  const float weight = goal.steady ? steady_wrist_weight : wrist_weight;
  equations.pull(hand_.palm, wrist.position, goal.wrist.position, weight);
  equations.turn(hand_.palm,
                 rotation_vector(wrist.orientation * goal.wrist.orientation.conjugate()), weight);
  const auto count = static_cast<float>(keypoint_count(hand_));
  for (const auto [index, finger] : std::views::enumerate(hand_.fingers)) {
    for (const Keypoint& keypoint : finger.keypoints) {
      // A pad's frame sits at the last joint, so the tip stands in for it.
      const int link = keypoint.human_joint == 3 ? finger.tip : keypoint.link;
      equations.pull(link, equations.pose(link).position,
                     goal.human.hand[hand_point(index, keypoint.human_joint)],
                     finger_weights[index] * level_weights[keypoint.human_joint] / count);
    }
  }
}

void HandFit::touch(const Goal& goal, Equations& equations) const {
  if (goal.holding == 0) return;
  const auto count = static_cast<float>(keypoint_count(hand_));
  for (int index = 0; index < std::ssize(hand_.fingers); ++index) {
    const float human_gap = tip_distance(goal.human, scene_.objects[workcell::object], index);
    const float weight = goal.holding * (1 - ramp(human_gap, 0.008F, 0.016F));
    const int pad = hand_.fingers[index].pad;
    if (weight == 0 || covers_[pad].balls.empty()) continue;
    SurfaceDistance nearest{unlimited};
    Ball touching{Vec3::Zero(), 0};
    for (const auto& [local, radius] : covers_[pad].balls) {
      const Vec3 center = equations.pose(pad) * local;
      const auto [length, normal] = from_object(goal.human.object, center);
      if (length - radius >= nearest.distance) continue;
      nearest = {length - radius, normal};
      touching = {center, radius};
    }
    // On a thin wall, the pad must be on the same side as the human's.
    const Vec3 human_pad =
        (goal.human.hand[hand_point(index, 2)] + goal.human.hand[hand_point(index, 3)]) / 2;
    if (const SurfaceDistance human = from_object(goal.human.object, human_pad);
        human.normal.dot(nearest.normal) < -0.3F) {
      nearest = {human.normal.dot(touching.center - human_pad) + human.distance - touching.radius,
                 human.normal};
    }
    equations.close_gap(pad, touching.center, nearest.normal, nearest.distance,
                        weight * touch_weight * 2 * finger_weights[index] / count);
  }
}

void HandFit::separate(const Pose& object, float clearance, float hardness,
                       Equations& equations) const {
  std::vector<Vec3> centers(covers_.size());
  for (int link = 0; link < std::ssize(covers_); ++link) {
    const auto& [balls, bound] = covers_[link];
    centers[link] = equations.pose(link) * bound.center;
    if (balls.empty()) continue;
    const float floor = table_height_ + (link < hand_.palm ? arm_clearance : table_clearance);
    const bool near_object = from_object(object, centers[link]).distance < bound.radius + clearance;
    if (!near_object && centers[link].z() - bound.radius > floor) continue;
    for (const auto& [local, radius] : balls) {
      const Vec3 center = equations.pose(link) * local;
      if (const float depth = floor + radius - center.z(); depth > 0)
        equations.push(link, -1, center, Vec3::UnitZ(), depth, hardness * contact_stiffness);
      if (!near_object) continue;
      const auto [length, normal] = from_object(object, center);
      if (const float depth = radius + clearance - length; depth > 0)
        equations.push(link, -1, center, normal, depth, hardness * contact_stiffness);
    }
  }
  for (const auto& [first, second] : robot_.self_collisions) {
    if (!covers_[first].balls.empty() &&
        (centers[first] - centers[second]).norm() >
            covers_[first].bound.radius + covers_[second].bound.radius)
      continue;
    const Pose relative = equations.pose(first).inverse() * equations.pose(second);
    for (const auto& [local, radius] : covers_[second].balls) {
      for (const Shape& shape : robot_.links[first].shapes) {
        const auto [length, normal] = distance(shape, relative * local);
        if (length >= radius) continue;
        equations.push(second, first, equations.pose(second) * local,
                       equations.pose(first).orientation * normal, radius - length,
                       hardness * self_stiffness);
      }
    }
  }
}

template <class PoseOf, class Visit>
void HandFit::each_overlap(std::span<const Pose> fixtures, PoseOf pose_of, Visit visit) const {
  for (const auto [fixture, place] :
       std::views::zip(scene_.objects | std::views::drop(workcell::first_fixture), fixtures)) {
    for (int link = 0; link < std::ssize(covers_); ++link) {
      const auto& [balls, bound] = covers_[link];
      const Pose& pose = pose_of(link);
      if (balls.empty() ||
          distance(fixture, place.to_local(pose * bound.center)).distance > bound.radius)
        continue;
      for (const auto& [local, radius] : balls) {
        const auto [length, normal] = distance(fixture, place.to_local(pose * local));
        if (length < radius) visit(link, pose * local, place.orientation * normal, radius - length);
      }
    }
  }
}

void HandFit::avoid(std::span<const Pose> fixtures, float hardness, Equations& equations) const {
  each_overlap(
      fixtures, [&](int link) -> const Pose& { return equations.pose(link); },
      [&](int link, const Vec3& center, const Vec3& normal, float depth) {
        equations.push(link, -1, center, normal, depth, hardness * contact_stiffness);
      });
}

double HandFit::descend(const Goal& goal, const Descent& descent, Joints& joints) const {
  const auto arm = goal.arm.size();
  const auto add_terms = [&](Equations& equations) {
    track(goal, equations);
    touch(goal, equations);
    separate(goal.human.object, goal.clearance, descent.hardness, equations);
    avoid(goal.fixtures, descent.hardness, equations);
    for (int joint = 0; joint < arm; ++joint) equations.tie(joint, goal.arm[joint], posture_weight);
    for (int joint = 0; joint < joints.size() && descent.neighbour != nullptr; ++joint) {
      const float mean_weight = joint < arm
                                    ? arm_speed_weight / static_cast<float>(arm)
                                    : hand_speed_weight / static_cast<float>(joints.size() - arm);
      equations.tie(joint, (*descent.neighbour)[joint], mean_weight * square(demo_rate));
    }
  };
  return minimize(add_terms, descent.iterations, joints);
}

Joints HandFit::clear(const Joints& joints, const Pose& object,
                      std::span<const Pose> fixtures) const {
  const auto arm = std::ssize(joints_above(robot_, hand_.palm));
  const auto add_terms = [&](Equations& equations) {
    separate(object, 0, 1, equations);
    avoid(fixtures, 1, equations);
    for (int joint = 0; joint < joints.size(); ++joint)
      equations.tie(joint, joints[joint], joint < arm ? 30.F : 0.05F);
  };
  Joints cleared = joints;
  minimize(add_terms, 20, cleared);
  return cleared;
}

/// Levenberg-Marquardt. Returns the cost that it reaches.
double HandFit::minimize(const std::function<void(Equations&)>& add_terms, int iterations,
                         Joints& joints) const {
  const auto evaluate = [&](const Joints& at, Equations& equations) {
    equations.begin(at);
    add_terms(equations);
  };
  Equations current = blank_;
  Equations trial = blank_;
  joints = joints.cwiseMax(lower_).cwiseMin(upper_);
  apply_couplings(robot_, joints);
  evaluate(joints, current);
  float damping = 0.01F;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    const Joints moved = current.stepped(damping, lower_, upper_);
    evaluate(moved, trial);
    const double gain = current.cost() - trial.cost();
    if (!(gain > 0)) {
      damping = std::max(6 * damping, 0.02F);
      continue;
    }
    joints = moved;
    std::swap(current, trial);
    if (gain < 2e-6 && damping < 0.05F) break;
    damping = std::max(damping / 3, 1e-3F);
  }
  return current.cost();
}

Joints HandFit::solve_afresh(const Goal& goal) const {
  Joints best;
  double least = unlimited;
  // The same hand opened, with each point well off the object on the side that it is on.
  Goal opened = goal;
  opened.holding = 0;
  for (Vec3& point : opened.human.hand)
    point += opening * from_object(goal.human.object, point).normal;
  // Hardening early keeps a finger on the side that it starts on; hardening late lets it cross.
  for (const float curl : {0.F, 1.F}) {
    for (const float first_hardness : {1e-4F, 1e-2F, 1.F}) {
      Joints joints(lower_.size());
      for (int joint = 0; joint < joints.size(); ++joint)
        joints[joint] = curl * robot_.joints[joint].rest;
      joints.head(goal.arm.size()) = goal.arm;
      if (first_hardness == 1) {
        for (const float hardness : {0.F, 1e-2F}) descend(opened, {nullptr, hardness, 40}, joints);
      }
      double cost = 0;
      for (const float power : {1.F, 0.66F, 0.33F, 0.F})
        cost = descend(goal, {nullptr, std::pow(first_hardness, power), 40}, joints);
      if (best.size() == 0 || cost < least) {
        least = cost;
        best = joints;
      }
    }
  }
  return best;
}

Joints HandFit::solve_from(const Goal& goal, const Joints& neighbour, const Joints& start) const {
  Joints joints = start;
  descend(goal, {&neighbour, 1, 40}, joints);
  return joints;
}

float HandFit::fingertip_error(const Joints& joints, const HandPoints& human) const {
  const std::vector<Pose> poses = link_poses(robot_, joints);
  float sum = 0;
  for (const auto [index, finger] : std::views::enumerate(hand_.fingers))
    sum += (poses[finger.tip].position - human[hand_point(index, 3)]).norm();
  return sum / static_cast<float>(hand_.fingers.size());
}

float HandFit::penetration(const Joints& joints, const Pose& object,
                           std::span<const Pose> fixtures) const {
  const std::vector<Pose> poses = link_poses(robot_, joints);
  float deepest = 0;
  for (std::size_t link = 0; link < poses.size(); ++link) {
    for (const auto& [local, radius] : covers_[link].balls) {
      const Vec3 center = poses[link] * local;
      deepest = std::max(deepest, radius - std::min(from_object(object, center).distance,
                                                    center.z() - table_height_));
    }
  }
  each_overlap(
      fixtures, [&](int link) -> const Pose& { return poses[link]; },
      [&](int /*link*/, const Vec3& /*center*/, const Vec3& /*normal*/, float depth) {
        deepest = std::max(deepest, depth);
      });
  return deepest;
}

}  // namespace deft::retargeting
