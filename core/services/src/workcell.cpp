#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/reference.hpp>
#include <deft/solid.hpp>

namespace deft::workcell {

Scene make_scene(Robot robot, Object held) {
  robot.place({arm_base()});
  const Vec3 size(1.6F, 1.8F, 0.1F);
  Object top = Object::box("table", size, 1);
  top.pose.position = {0.4F, 0, table_height - size.z() / 2};
  top.fixed = true;
  top.friction = 1;
  top.color = {0.33F, 0.3F, 0.26F};
  held.name = "object";
  held.friction = 0.5F;
  held.pose.position = {0.45F, 0, table_height - lowest_point(held, {})};
  return {.robot = std::move(robot),
          .objects = {top, held},
          .control_period = 1 / demo_rate,
          .substeps = 4};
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
  const Vec3 to_base = level.cwiseProduct(arm_base() - target).normalized();
  // From ahead of the hand and to its thumb's side, where the grasp shows best, unless the arm's
  // base is in the way.
  Vec3 towards = ahead;
  for (const float degrees : {60.F, 100.F, -60.F, -100.F}) {
    towards = rotation(Vec3::UnitZ(), radians(hand.left ? -degrees : degrees)) * ahead;
    if (towards.dot(to_base) < 0.6F) break;
  }
  scene.view = {target + (0.55F + 1.3F * path.sizes().norm()) * (towards + Vec3(0, 0, 0.4F)),
                target, radians(30)};
}

const Robot& Robots::for_demo(const Demo& demo) {
  const char* own = demo.left ? "fr3_sharpa_left" : "fr3_sharpa";
  const std::string name = name_ == "auto" ? own : name_;
  auto& robot = made_[name];
  if (!robot) robot = catalog_.make<Robot>(name);
  const auto require = [&](bool holds, const std::string& cause) {
    if (!holds)
      throw InputError(
          fmt::format("{}: robot '{}' cannot follow it: {}", demo.source.string(), name, cause));
  };
  require(robot->hands.size() == 1 && joints_above(*robot, robot->hands[0].palm).size() >= 6,
          "that needs one hand on an arm of at least 6 joints");
  const Hand& hand = robot->hands[0];
  require(hand.left == demo.left,
          fmt::format("the demo is {}-handed; leave out the robot, or use {}",
                      demo.left ? "left" : "right", own));
  require(hand.fingers.size() >= 2 && hand.fingers.size() <= human_fingers &&
              std::ranges::none_of(hand.fingers,
                                   [](const Finger& finger) { return finger.keypoints.empty(); }),
          "that needs 2 to 5 fingers, each with keypoints");
  bool in_order =
      robot->actuators.size() == robot->joints.size() &&
      joints_above(*robot, hand.palm).back() + 1 == std::ssize(joints_above(*robot, hand.palm));
  for (int joint = 0; const Actuator& actuator : robot->actuators)
    in_order = in_order && actuator.joint == joint++;
  require(in_order, "that needs an actuator for every joint, in order, with the arm's first");
  return *robot;
}

}  // namespace deft::workcell
