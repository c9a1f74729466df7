#include <deft/kinematics.hpp>
#include <deft/mechanism.hpp>

namespace deft {
namespace {

constexpr int sampled_poses = 1500;
constexpr int overlap_trial_poses = 40;
constexpr float near_miss = 0.002F;  // m; stands in for the poses that sampling missed.

bool within(const std::vector<Shape>& first, const std::vector<Shape>& second, float reach) {
  for (const Shape& one : first) {
    for (const Shape& other : second) {
      if (distance(one, other.pose.position).distance < other.bounding_radius() + reach &&
          distance(other, one.pose.position).distance < one.bounding_radius() + reach &&
          gap(one, other) < reach) {
        return true;
      }
    }
  }
  return false;
}

/// Each link's shapes in the world, in a random pose.
std::vector<std::vector<Shape>> random_placement(const Robot& robot, Random& random) {
  const auto poses = link_poses(robot, random_joint_positions(robot, random));
  std::vector<std::vector<Shape>> placed(poses.size());
  for (std::size_t link = 0; link < poses.size(); ++link) {
    for (const Shape& shape : robot.links[link].shapes)
      placed[link].push_back(shape.moved(poses[link]));
  }
  return placed;
}

}  // namespace

std::vector<std::array<int, 2>> find_self_collisions(const Robot& robot) {
  Random random;
  std::vector<std::vector<std::vector<Shape>>> placements(sampled_poses);
  for (auto& placement : placements) placement = random_placement(robot, random);

  const Mechanism mechanism(Scene{.robot = robot});
  // A body without shapes, such as half of a universal joint, does not separate its neighbours.
  std::vector<bool> solid(mechanism.bodies.size());
  for (std::size_t link = 0; link < robot.links.size(); ++link) {
    const int body = mechanism.mounts[link].body;
    if (body >= 0 && !robot.links[link].shapes.empty()) solid[body] = true;
  }
  const auto holder = [&](int body) {
    if (body >= 0) body = mechanism.bodies[body].parent;
    while (body >= 0 && !solid[body]) body = mechanism.bodies[body].parent;
    return body;
  };

  std::vector<std::array<int, 2>> pairs;
  for (int second = 0; second < std::ssize(robot.links); ++second) {
    for (int first = 0; first < second; ++first) {
      const int one = mechanism.mounts[first].body;
      const int other = mechanism.mounts[second].body;
      if (one == other || holder(other) == one || holder(one) == other) continue;
      const auto closer_than = [&](float reach) {
        return [=](const auto& placed) { return within(placed[first], placed[second], reach); };
      };
      if (std::ranges::any_of(placements, closer_than(near_miss)) &&
          std::ranges::count_if(std::span(placements).first(overlap_trial_poses), closer_than(0)) <
              overlap_trial_poses * 3 / 4) {
        pairs.push_back({first, second});
      }
    }
  }
  return pairs;
}

}  // namespace deft
