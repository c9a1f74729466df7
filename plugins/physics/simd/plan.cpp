#include "plan.hpp"

#include <deft/physics.hpp>
#include <map>
#include <numeric>
#include <set>

namespace deft::simd {
namespace {

void sort_objects(Plan& plan) {
  for (int index = 0; const Object& object : plan.scene.objects) {
    if (object.fixed) {
      plan.fixtures.push_back(index);
    } else {
      if (plan.object >= 0)
        throw UnsupportedScene("simd cannot simulate more than one free object");
      plan.object = index;
      plan.object_inertia = object.inertia.principal();
    }
    ++index;
  }
}

/// The elimination tree of the mass matrix. Without couplings it is the kinematic tree; a coupling
/// across branches joins them into one chain.
void build_chains(Plan& plan) {
  const auto& bodies = plan.mechanism.bodies;
  std::vector<std::set<int>> above(plan.dof_count());
  for (int index = 0; index < std::ssize(bodies); ++index) {
    std::set<int> movers;
    for (int body = index; body >= 0; body = bodies[body].parent) movers.insert(bodies[body].dof);
    const int last = *movers.rbegin();
    above[last].insert(movers.begin(), std::prev(movers.end()));
    plan.bodies[index].chain = last;
  }
  for (int dof = plan.dof_count() - 1; dof >= 0; --dof) {
    if (!above[dof].empty())
      above[*above[dof].rbegin()].insert(above[dof].begin(), std::prev(above[dof].end()));
  }
  for (int dof = 0; dof < plan.dof_count(); ++dof) {
    const auto parent = above[dof].empty() ? Plan::Chain{} : plan.chains[*above[dof].rbegin()];
    plan.chains.push_back({static_cast<int>(plan.chain_dofs.size()), parent.size + 1});
    for (int k = 0; k < parent.size; ++k)
      plan.chain_dofs.push_back(int{plan.chain_dofs[parent.start + k]});
    plan.chain_dofs.push_back(dof);
  }
}

void list_mass_terms(Plan& plan) {
  const auto& bodies = plan.mechanism.bodies;
  for (int index = 0; index < std::ssize(bodies); ++index) {
    auto& terms = plan.mass_terms.emplace_back();
    for (int ancestor = index; ancestor >= 0; ancestor = bodies[ancestor].parent) {
      const auto [column, row] = std::minmax(bodies[index].dof, bodies[ancestor].dof);
      const float both_triangles = row == column && ancestor != index ? 2 : 1;
      terms.push_back({ancestor, plan.chains[row].start + plan.chains[column].size - 1,
                       both_triangles * bodies[index].ratio * bodies[ancestor].ratio});
    }
  }
}

std::vector<int> dofs_moving(const Plan& plan, int frame) {
  if (frame >= plan.world_frame()) return {};
  if (frame == plan.object_frame()) {
    std::vector<int> dofs(object_dofs);
    std::iota(dofs.begin(), dofs.end(), plan.dof_count());
    return dofs;
  }
  const auto [start, size] = plan.chains[plan.bodies[frame].chain];
  return {plan.chain_dofs.begin() + start, plan.chain_dofs.begin() + start + size};
}

/// The frame that carries a part, and the part's pose in it.
std::pair<int, Pose> mount_of(const Plan& plan, Part part) {
  if (part.link < 0 && part.object == plan.object) return {plan.object_frame(), {}};
  if (part.link < 0) {
    const auto place = std::ranges::find(plan.fixtures, part.object) - plan.fixtures.begin();
    return {plan.world_frame() + 1 + static_cast<int>(place), {}};
  }
  const auto& [body, pose] = plan.mechanism.mounts[part.link];
  return {body < 0 ? plan.world_frame() : body, pose};
}

Plan::Collider make_collider(int frame, const Shape& shape) {
  Plan::Collider collider{frame,
                          shape,
                          shape.pose.orientation.toRotationMatrix(),
                          shape.dimensions(),
                          shape.bounding_radius(),
                          {},
                          {}};
  const Shape centred{{}, shape.half_extents, shape.radius};
  collider.corners = centred.corners();
  for (const auto& [from, to] : centred.edges()) {
    Plan::Edge& edge = collider.edges.emplace_back((from + to) / 2);
    (to - from).maxCoeff(&edge.axis);
  }
  return collider;
}

Plan::Collider make_collider(int frame, const Pose& pose, const Solid& solid) {
  auto mesh = std::make_shared<Plan::Mesh>();
  mesh->outline = solid.outline();
  const Eigen::AlignedBox3f bounds = TriangleMesh{mesh->outline, {}}.bounds();
  for (Vec3& point : mesh->outline) point -= bounds.center();
  const DistanceGrid& grid = *solid.grid;
  mesh->origin = grid.origin - bounds.center();
  mesh->spacing = grid.spacing;
  mesh->size = grid.size;
  const auto count = [&grid](std::size_t node) {
    const float value = grid.values[std::min(node, grid.values.size() - 1)] / Plan::Mesh::unit;
    return static_cast<std::int32_t>(std::nearbyint(std::clamp(value, -32000.F, 32000.F)));
  };
  mesh->nodes.resize(grid.values.size());
  for (std::size_t node = 0; node < grid.values.size(); ++node)
    mesh->nodes[node] = count(node + 1) * 0x10000 + (count(node) & 0xFFFF);

  Plan::Collider collider =
      make_collider(frame, Shape::box(bounds.sizes(), pose * Pose{bounds.center()}));
  collider.bound = std::ranges::max(mesh->outline, {}, &Vec3::norm).norm();
  collider.mesh = std::move(mesh);
  return collider;
}

/// A mesh is always the target. Otherwise it is the shape with more dimensions.
Plan::Test make_test(const Plan& plan, int first, int second) {
  const Plan::Collider& one = plan.colliders[first];
  const Plan::Collider& other = plan.colliders[second];
  if (one.mesh && other.mesh) throw UnsupportedScene("simd cannot collide a mesh with a mesh");
  const bool swap = one.mesh || (!other.mesh && one.dimensions > other.dimensions);
  return swap ? Plan::Test{second, first, -1} : Plan::Test{first, second, 1};
}

int most_touches(const Plan::Collider& probe, const Plan::Collider& target) {
  if (probe.dimensions >= 2) return max_pair_contacts;
  if (probe.dimensions == 0 || target.dimensions < 2) return 1;
  return target.mesh ? 3 : 2;
}

void list_pairs(Plan& plan) {
  std::map<std::pair<int, int>, std::vector<int>> known;
  const auto colliders_of = [&](Part part) {
    const auto [entry, fresh] = known.try_emplace({part.link, part.object});
    const auto [frame, pose] = mount_of(plan, part);
    for (const Shape& shape : shapes_of(plan.scene, part)) {
      if (!fresh) break;
      entry->second.push_back(static_cast<int>(plan.colliders.size()));
      plan.colliders.push_back(make_collider(frame, with_round_edges(shape).moved(pose)));
    }
    if (fresh && part.link < 0 && plan.scene.objects[part.object].solid) {
      entry->second.push_back(static_cast<int>(plan.colliders.size()));
      plan.colliders.push_back(make_collider(frame, pose, *plan.scene.objects[part.object].solid));
    }
    return entry->second;
  };
  for (const auto& parts : plan.mechanism.pairs) {
    Plan::Pair& pair = plan.pairs.emplace_back();
    pair.parts = parts;
    pair.frames = {mount_of(plan, parts[0]).first, mount_of(plan, parts[1]).first};
    const bool self = parts[1].link >= 0;
    pair.margin = contact_margin(parts);
    // Links are near their neighbours all the time, and meet them more slowly than they meet
    // objects.
    pair.reach = self ? contact_reach / 2 : contact_reach;
    int possible_contacts = 0;
    for (const int first : colliders_of(parts[0])) {
      for (const int second : colliders_of(parts[1])) {
        const Plan::Test& test = pair.tests.emplace_back(make_test(plan, first, second));
        possible_contacts += most_touches(plan.colliders[test.probe], plan.colliders[test.target]);
      }
    }
    pair.capacity = std::min(possible_contacts, self ? 2 : max_pair_contacts);
    pair.dofs = dofs_moving(plan, pair.frames[0]);
    const std::vector<int> second = dofs_moving(plan, pair.frames[1]);
    const auto parting = std::ranges::mismatch(pair.dofs, second).in2;
    pair.shared = static_cast<int>(parting - second.begin());
    pair.dofs.insert(pair.dofs.end(), parting, second.end());
    plan.most_contacts += pair.capacity;
    plan.most_columns += pair.capacity * pair.dofs.size();
  }
}

}  // namespace

Plan::Plan(const Scene& source, int solver_iterations)
    : scene(source), mechanism(source), iterations(solver_iterations) {
  sort_objects(*this);
  const int world = static_cast<int>(mechanism.bodies.size()) + 1;
  for (std::size_t index = 0; index < mechanism.bodies.size(); ++index) {
    const Mechanism::Body& body = mechanism.bodies[index];
    const Joint& joint = scene.robot.joints[index];
    bodies.push_back(
        {body.parent < 0 ? world : body.parent, joint.type == JointType::prismatic, joint.axis,
         body.origin.orientation * Quat(0, joint.axis.x(), joint.axis.y(), joint.axis.z())});
  }
  if (!bodies.empty()) origin = mechanism.bodies.front().origin.position;
  build_chains(*this);
  list_mass_terms(*this);
  for (int frame = 0; frame < frame_count(); ++frame) {
    motions.push_back({motion_count, static_cast<int>(dofs_moving(*this, frame).size())});
    motion_count += motions.back().size;
  }
  list_pairs(*this);
}

}  // namespace deft::simd
