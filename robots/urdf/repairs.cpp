// What URDFs commonly get wrong, or leave to the simulator.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>

#include "model.hpp"

namespace deft::urdf_robot {
namespace {

constexpr float density = 1000;       // kg/m^3, where a mass must be guessed.
constexpr float least_side = 0.005F;  // m

Eigen::AlignedBox3f bounds_of(const std::vector<Lump>& lumps, const Vec3& or_else) {
  Eigen::AlignedBox3f bounds;
  for (const auto& [points, radius] : lumps) {
    for (const Vec3& point : points)
      bounds.extend(Vec3(point.array() + radius)).extend(Vec3(point.array() - radius));
  }
  return bounds.isEmpty() ? Eigen::AlignedBox3f(or_else) : bounds;
}

/// Why no body of this size could have the inertia; null if one could.
const char* flaw_in(const Inertia& inertia, float size) {
  if (!inertia.tensor.allFinite()) return "not finite";
  const Vec3 moments = inertia.principal().moments;
  if (moments[0] <= 0) return "not positive";
  if (moments[0] + moments[1] < 0.999F * moments[2]) return "against the triangle inequality";
  constexpr float slack = 0.1F;  // m; for parts that have no geometry.
  return moments[2] > inertia.mass * square(size + slack) ? "far too large for its size" : nullptr;
}

/// Whether `second` hangs from `first` by so short a chain that its shape's round end reaches back.
/// No joint has the leverage to part such links, so their contact force would grow without bound.
bool are_near_kin(const Model& model, const std::vector<Pose>& poses, int first, int second) {
  constexpr float least_lever = 0.015F;  // m
  const Robot& robot = model.robot;
  if (!model.descends(second, model.body_of(first))) return false;
  const float apart =
      distance(robot.links[first].shapes.front(), poses[first].to_local(poses[second].position))
          .distance;
  return joints_above(robot, second).size() <= joints_above(robot, first).size() + 2 ||
         apart < robot.links[second].shapes.front().radius + least_lever;
}

}  // namespace

std::vector<float> Model::open_pose() const {
  std::vector<float> positions;
  positions.reserve(robot.joints.size());
  for (const Joint& joint : robot.joints)
    positions.push_back(std::clamp(0.F, joint.lower, joint.upper));
  apply_couplings(robot, positions);
  return positions;
}

void settle_couplings(Model& model) {
  std::vector<Coupling>& couplings = model.robot.couplings;
  for (Coupling& own : couplings) {
    Joint& follower = model.robot.joints[own.follower];
    for (std::size_t hops = 0;; ++hops) {
      const auto next = std::ranges::find(couplings, own.leader, &Coupling::follower);
      if (next == couplings.end()) break;
      if (hops == couplings.size())
        throw InputError(
            fmt::format("joint '{}': the joints that it mimics form a loop", follower.name));
      own = {own.follower, next->leader, own.ratio * next->ratio,
             own.offset + own.ratio * next->offset};
    }
    if (!std::isnormal(own.ratio) || !std::isfinite(own.offset))
      throw InputError(fmt::format(
          "joint '{}': it mimics with a multiplier of zero; make it a fixed joint", follower.name));
    const Joint& leader = model.robot.joints[own.leader];
    const auto [lower, upper] =
        std::minmax({own.ratio * leader.lower + own.offset, own.ratio * leader.upper + own.offset});
    constexpr float rounding = 0.01F;
    if (lower < follower.lower - rounding || upper > follower.upper + rounding) {
      model.repairs.push_back(fmt::format(
          "joint '{}' would have stopped '{}', which it mimics, so its limits are widened",
          follower.name, leader.name));
    }
    follower.lower = std::min(follower.lower, lower);
    follower.upper = std::max(follower.upper, upper);
  }
}

void repair_inertias(Model& model) {
  std::vector<Link>& links = model.robot.links;
  std::vector<float> body_masses(links.size());
  for (int index = 0; index < std::ssize(links); ++index) {
    Inertia& inertia = links[index].inertia;
    if (!(inertia.mass > 0 && inertia.mass < 1e6F && inertia.center.norm() < 100)) {
      if (inertia.mass != 0)
        model.repairs.push_back(
            fmt::format("link '{}' has an impossible mass or centre of mass, and is made massless",
                        links[index].name));
      inertia = {};
      continue;
    }
    body_masses[model.body_of(index)] += inertia.mass;
    const Vec3 sides =
        bounds_of(model.geometry[index], inertia.center).sizes().cwiseMax(least_side);
    if (const char* flaw = flaw_in(inertia, sides.norm())) {
      inertia = Inertia::solid_box(inertia.mass, sides, inertia.center);
      model.repairs.push_back(
          fmt::format("link '{}' has an inertia that is {}, and is given that of its bounding box",
                      links[index].name, flaw));
    }
  }
  for (int index = 0; index < std::ssize(links); ++index) {
    if (links[index].joint < 0 || body_masses[index] > 0) continue;
    const Eigen::AlignedBox3f bounds = bounds_of(model.geometry[index], Vec3::Zero());
    const Vec3 sides = bounds.sizes().cwiseMax(least_side);
    links[index].inertia = Inertia::solid_box(density * sides.prod(), sides, bounds.center());
    model.repairs.push_back(fmt::format("link '{}' moves but has no mass, and is given {:.2g} kg",
                                        links[index].name, links[index].inertia.mass));
  }
}

void list_collisions(Model& model) {
  constexpr float clearance = 0.0005F;  // m
  Robot& robot = model.robot;
  const std::vector<Pose> poses = link_poses(robot, model.open_pose());
  for (const auto& [first, second] : find_self_collisions(robot)) {
    if (are_near_kin(model, poses, first, second)) continue;
    Shape& one = robot.links[first].shapes.front();
    Shape& other = robot.links[second].shapes.front();
    const float depth = clearance - gap(one.moved(poses[first]), other.moved(poses[second]));
    const std::string pair = fmt::format("links '{}' and '{}' overlap at rest",
                                         robot.links[first].name, robot.links[second].name);
    // A capsule for a square finger is a little too wide, which slimming mends.
    if (depth > std::min(one.radius, other.radius) / 2) {
      model.repairs.push_back(pair + ", and will not collide");
      continue;
    }
    robot.self_collisions.push_back({first, second});
    if (depth <= clearance) continue;
    one.radius -= depth / 2;
    other.radius -= depth / 2;
    model.repairs.push_back(fmt::format("{}, and each is slimmed by {:.1f} mm", pair, 500 * depth));
  }
}

}  // namespace deft::urdf_robot
