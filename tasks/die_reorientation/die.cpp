#include "die.hpp"

#include <deft/error.hpp>
#include <deft/kinematics.hpp>

namespace deft::die {
namespace {

std::vector<Spot> pips() {
  // Each face's pips, as cells of a 3 x 3 grid.
  const std::array<std::vector<int>, faces> cells{
      {{4}, {0, 8}, {0, 4, 8}, {0, 2, 6, 8}, {0, 2, 4, 6, 8}, {0, 2, 3, 5, 6, 8}}};
  std::vector<Spot> spots;
  for (int face = 0; face < faces; ++face) {
    const Vec3 normal = face_normal(face);
    const Vec3 across(normal.y(), normal.z(), normal.x());
    for (const int cell : cells[face]) {
      const auto [row, column] = std::div(cell, 3);
      const Vec3 offset = across * (row - 1) + normal.cross(across) * (column - 1);
      spots.push_back({side * (normal / 2 + 0.27F * offset), 0.095F * side,
                       face == 0 ? Vec3(0.7F, 0.03F, 0.03F) : Vec3::Zero()});
    }
  }
  return spots;
}

/// DICE places the Shadow Hand by its wrist. A hand of another size is moved so that the die falls
/// on the same part of it: where the fingers leave the palm.
Pose wrist_of(const Robot& robot) {
  constexpr float behind_knuckles = 0.125F;  // m
  const Hand& hand = robot.hands.front();
  const std::vector<Pose> poses = link_poses(robot, std::vector<float>(robot.joints.size()));
  const Pose wrist = poses[hand.palm] * hand.wrist;
  if (robot.name == "shadow_hand" || hand.fingers.size() < 2) return wrist;
  float knuckles = -unlimited;
  for (const Finger& finger : std::span(hand.fingers).subspan(1)) {
    int first = finger.tip;
    for (int link = first; link > hand.palm; link = robot.links[link].parent) {
      if (robot.links[link].joint >= 0) first = link;
    }
    knuckles = std::max(knuckles, wrist.to_local(poses[first].position).x());
  }
  // A hand with no wrist could not tip the die back out of its palm, so its fingers slope down.
  const float slope = joints_above(robot, hand.palm).empty() ? radians(25) : 0;
  return wrist * Pose{{knuckles, 0, 0}, rotation(Vec3::UnitY(), -slope)} *
         Pose{{-behind_knuckles, 0, 0}};
}

}  // namespace

Scene make_scene(Robot hand) {
  if (hand.hands.size() != 1)
    throw InputError("die_reorientation needs one hand, which '" + hand.name + "' does not have");
  const Pose wrist = wrist_of(hand);
  hand.place(Pose{{0, -0.24701F, 0.51F}, rotation(Vec3::UnitZ(), -pi / 2)} * wrist.inverse());

  Object cube = Object::box("die", Vec3::Constant(side), 0.216F);
  cube.pose.position = rest_point() + Vec3(0, 0, 0.04F);
  cube.color = {0.92F, 0.9F, 0.85F};
  cube.spots = pips();
  return {.robot = std::move(hand),
          .objects = {cube},
          .control_period = 1.F / 60,
          .substeps = 2,
          .view = {{0.27F, -0.56F, 0.86F}, {0, -0.335F, 0.535F}, radians(28)}};
}

Mat3 nearest_equivalent(const Mat3& orientation) {
  // The nearest has the largest trace. That is over 1.9, which no reflection of the axes reaches
  // (their traces are at most 1), so only the order of the axes needs to be searched.
  const Mat3 size = orientation.cwiseAbs();
  std::array order{0, 1, 2};
  std::array best = order;
  const auto trace = [&size](const std::array<int, 3>& columns) {
    return size(0, columns[0]) + size(1, columns[1]) + size(2, columns[2]);
  };
  while (std::ranges::next_permutation(order).found) {
    if (trace(order) > trace(best)) best = order;
  }
  Mat3 nearest;
  for (int k = 0; k < 3; ++k)
    nearest.col(k) = orientation.col(best[k]) * std::copysign(1.F, orientation(k, best[k]));
  return nearest;
}

}  // namespace deft::die
