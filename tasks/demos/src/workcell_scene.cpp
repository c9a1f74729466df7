// The scene in which a workcell's robot handles an object.
#include <deft/kinematics.hpp>
#include <deft/services/workcell.hpp>
#include <deft/solid.hpp>

namespace deft::workcell {

Scene make_scene(const Workcell& cell, Object held, const std::vector<Object>& fixtures) {
  // The table reaches from behind the base to well past the work area, m.
  constexpr float middle_ahead = 0.5F;
  const Vec3 standard_size(1.6F, 1.8F, 0.1F);
  const Pose work = cell.work_frame();
  const float scale = std::max(1.F, (cell.work_area - cell.base.position.head<2>()).norm() /
                                        Workcell::standard_work_distance);
  const Vec3 size = standard_size.cwiseProduct(Vec3(scale, scale, 1));
  Object top = Object::box("table", size, 1);
  top.pose = {cell.base.position + work.orientation * Vec3(scale * middle_ahead, 0, 0),
              work.orientation};
  top.pose.position.z() = cell.table_height - size.z() / 2;
  top.fixed = true;
  top.friction = 1;
  top.color = {0.33F, 0.3F, 0.26F};
  held.name = "object";
  held.friction = 0.5F;
  held.pose.position = work.position;
  if (held.solid || !held.shapes.empty()) held.pose.position.z() -= lowest_point(held, {});
  Scene scene{
      .robot = cell.robot, .objects = {top, held}, .control_period = 1 / demo_rate, .substeps = 4};
  for (Object fixture : fixtures) {
    fixture.friction = held.friction;
    fixture.color = {0.25F, 0.45F, 0.7F};
    fixture.pose = Pose{work.position} * fixture.pose;
    scene.objects.push_back(std::move(fixture));
  }
  return scene;
}

float table_top(const Scene& scene) {
  const Object& top = scene.objects[table];
  return top.pose.position.z() + top.shapes.front().half_extents.z();
}

Vec3 arm_base(const Scene& scene) {
  Vec3 sum = Vec3::Zero();
  float roots = 0;
  for (const Link& link : scene.robot.links) {
    if (link.parent >= 0) continue;
    sum += link.origin.position;
    ++roots;
  }
  return sum / roots;
}

void frame_view(Scene& scene, const Matrix& joints, const std::vector<Pose>& object_path) {
  Eigen::AlignedBox3f path;
  for (const Pose& pose : object_path) path.extend(pose.position);
  const Hand& hand = scene.robot.hands.front();
  const Eigen::RowVectorXf last = joints.bottomRows<1>();
  const Vec3 wrist = link_poses(scene.robot, last)[hand.palm].position;
  const Vec3 level(1, 1, 0);
  const Vec3 ahead =
      (level.cwiseProduct(object_path.back().position - wrist) + Vec3(1e-3F, 0, 0)).normalized();
  const Vec3 target = path.center() + 0.25F * (wrist - object_path.back().position);
  const Vec3 to_base = level.cwiseProduct(arm_base(scene) - target).normalized();
  // From ahead of the hand and to its thumb's side, where the grasp shows best, unless the arm's
  // base is in the way.
  Vec3 towards = ahead;
  for (const float degrees : {60.F, 100.F, -60.F, -100.F}) {
    towards = rotation(Vec3::UnitZ(), radians(hand.left ? -degrees : degrees)) * ahead;
    if (towards.dot(to_base) < 0.6F) break;
  }
  if (scene.robot.hands.size() > 1) towards = -1.3F * to_base;
  scene.view = {target + (0.55F + 1.3F * path.sizes().norm()) * (towards + Vec3(0, 0, 0.4F)),
                target, radians(30)};
}

}  // namespace deft::workcell
