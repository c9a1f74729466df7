// What URDFs commonly get wrong, or leave to the simulator.
#include <fmt/format.h>

#include <deft/error.hpp>

#include "model.hpp"

namespace deft::urdf_robot {
namespace {

constexpr float density = 1000;       // kg/m^3, where a mass must be guessed.
constexpr float least_side = 0.005F;  // m

Eigen::AlignedBox3f bounds_of(const Geometry& geometry, const Vec3& or_else) {
  return geometry.empty() ? Eigen::AlignedBox3f(or_else) : geometry.bounds();
}

/// Why no body of this size could have the inertia; null if one could.
const char* flaw_in(const Inertia& inertia, float size) {
  if (!inertia.tensor.allFinite()) return "not finite";
  if (inertia.tensor.isZero(0)) return "missing or not positive";
  const Vec3 moments = inertia.principal().moments;
  if (moments[0] <= 0) return "not positive";
  if (moments[0] + moments[1] < 0.999F * moments[2]) return "against the triangle inequality";
  constexpr float slack = 0.1F;  // m; for parts that have no geometry.
  return moments[2] > inertia.mass * square(size + slack) ? "far too large for its size" : nullptr;
}

}  // namespace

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

}  // namespace deft::urdf_robot
