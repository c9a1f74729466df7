#include <deft/kinematics.hpp>
#include <deft/services/arm.hpp>
#include <deft/services/reference.hpp>
#include <deft/tensor_file.hpp>

#include "support/demos.hpp"

namespace deft::test {
namespace {

struct Retargeted {
  explicit Retargeted(const std::string& name)
      : demo(load_demo(name)),
        scene(workcell::make_scene(*workcell::Workcells(catalog(), "auto").for_demo(demo),
                                   demo.object, demo.fixtures)),
        retargeter(catalog().make<Retargeter>("two_stage", {scene})),
        reference(retargeter->retarget(demo)) {}

  /// A link's origin in the object's frame.
  [[nodiscard]] Vec3 held(const Reference& path, int frame, int link) const {
    const Eigen::RowVectorXf joints = path.joints.row(frame);
    return path.object[frame].to_local(link_poses(scene.robot, joints)[link].position);
  }

  Demo demo;
  Scene scene;
  std::shared_ptr<Retargeter> retargeter;
  Reference reference;
};

}  // namespace

TEST_CASE("a reference keeps the hand out of a fixture that the person's just clears") {
  const TemporaryFolder folder;
  Json demo = read_json(find_demos(catalog(), "cube_lift").front());
  demo["fixtures"] = {
      {{"name", "wall"}, {"box", {0.02, 0.3, 0.04}}, {"position", {0.066, 0, 0.02}}}};
  write_json(folder / "demo.json", demo);
  const Retargeted walled(folder.path());
  const Retargeted free("cube_lift");
  const Shape wall = walled.demo.fixtures[0].shapes[0].moved(walled.reference.fixtures[0]);
  const auto least_gap = [&](const Reference& reference) {
    float least = unlimited;
    for (int frame = 0; frame < reference.frames(); frame += 2) {
      const Eigen::RowVectorXf joints = reference.joints.row(frame);
      const std::vector<Pose> poses = link_poses(walled.scene.robot, joints);
      for (const Finger& finger : walled.scene.robot.fingers())
        least = std::min(
            least,
            gap(walled.scene.robot.links[finger.pad].shapes[0].moved(poses[finger.pad]), wall));
    }
    return least;
  };
  CHECK(least_gap(free.reference) < -0.005F);
  CHECK(least_gap(walled.reference) > -0.0015F);
}

TEST_CASE("no augmentation puts the arm into the table") {
  const Retargeted pour("cup_pour");
  const Arm arm(pour.scene.robot);
  Random random;
  for (int copy = 0; copy < 40; ++copy) {
    const Matrix joints = pour.retargeter->augment(pour.reference, random).joints;
    for (int frame = 0; frame < joints.rows(); frame += 4)
      REQUIRE(arm.lowest_point(joints.row(frame).head(arm.size())) >
              workcell::table_top(pour.scene) - 0.003F);
  }
}

TEST_CASE("a reference follows the fingertips, within the robot's limits and out of the object") {
  const Retargeted cube("cube_turn");
  const Reference& reference = cube.reference;
  const Robot& robot = cube.scene.robot;
  const DemoFrame& last = cube.demo.frames.back();
  for (const int finger : {0, 1, 2}) {
    const Vec3 human = last.object.to_local(last.hand[hand_point(finger, 3)]);
    CHECK(
        (cube.held(reference, reference.frames() - 1, robot.fingers()[finger].tip) - human).norm() <
        0.007);
  }
  for (int frame = 0; frame < reference.frames(); ++frame) {
    CAPTURE(frame);
    const Eigen::RowVectorXf joints = reference.joints.row(frame);
    for (const Actuator& servo : robot.actuators) {
      REQUIRE(joints[servo.joint] ==
              near(std::clamp(joints[servo.joint], servo.lower, servo.upper), 1e-6));
      const float step =
          joints[servo.joint] - reference.joints(std::max(frame - 1, 0), servo.joint);
      REQUIRE(std::abs(step) * demo_rate < 0.51 * robot.joints[servo.joint].max_speed);
    }
    if (frame % 8 != 0) continue;
    const std::vector<Pose> poses = link_poses(robot, joints);
    for (std::size_t link = robot.hands[0].palm; link < poses.size(); ++link) {
      for (const Shape& shape : robot.links[link].shapes)
        REQUIRE(gap(shape.moved(poses[link]),
                    cube.demo.object.shapes[0].moved(reference.object[frame])) > -0.0015);
    }
  }
}

TEST_CASE("a demo too fast for the arm is slowed, and starts and ends at rest") {
  const TemporaryFolder folder;
  Json json = recorded_cube();
  json["fps"] = 90;
  write_json(folder / "demo.json", json);
  const Reference fast = Retargeted(folder.path()).reference;
  CHECK(fast.quality.slowdown > 1.5);
  const Matrix speeds = demo_rate * (fast.joints.bottomRows(fast.frames() - 1) -
                                     fast.joints.topRows(fast.frames() - 1))
                                        .leftCols(7)
                                        .cwiseAbs();
  CHECK(speeds.leftCols(4).maxCoeff() < 1.32);
  CHECK(std::max(speeds.topRows(1).maxCoeff(), speeds.bottomRows(1).maxCoeff()) < 1.32 / 3);
}

TEST_CASE("augmentation moves hand and object together, by up to 5 cm and 10 degrees") {
  const Retargeted cup("cup_lift");
  const int last = cup.reference.frames() - 1;
  const int tip = cup.scene.robot.fingers()[1].tip;
  Random random(1);
  Vec3 furthest = Vec3::Zero();
  float most_turned = 0;
  for (int copy = 0; copy < 40; ++copy) {
    const Reference moved = cup.retargeter->augment(cup.reference, random);
    furthest =
        furthest.cwiseMax((moved.object[0].position - cup.reference.object[0].position).cwiseAbs());
    most_turned =
        std::max(most_turned,
                 moved.object[0].orientation.angularDistance(cup.reference.object[0].orientation));
    CHECK((cup.held(moved, last, tip) - cup.held(cup.reference, last, tip)).norm() < 1e-3);
  }
  CHECK((furthest - Vec3(0.046F, 0.046F, 0)).cwiseAbs().maxCoeff() < 0.0041);
  CHECK(most_turned == near(radians(9), radians(1.01F)));
}

TEST_CASE("a demo beyond the arm's reach is refused") {
  const TemporaryFolder folder;
  Json json = read_json(find_demos(catalog(), "cube_lift").front());
  json["script"]["path"] = {{{"seconds", 4}, {"offset", {0, 0, 2.5}}}};
  write_json(folder / "demo.json", json);
  CHECK_THAT(refusal([&] { const Retargeted high(folder.path()); }),
             ContainsSubstring("out of the arm's reach"));
}

TEST_CASE("recorded clips of either hand retarget to within 5 mm, with under 2 mm of penetration") {
  const std::string clip =
      GENERATE("dexycb_foam_brick_s05_152716_left", "dexycb_wood_block_s01_151757",
               "dexycb_large_marker_s05_152037", "dexycb_power_drill_s05_151139");
  CAPTURE(clip);
  const Retargeted recorded(data("demos/" + clip));
  CHECK(recorded.scene.robot.name == (clip.ends_with("left") ? "fr3_sharpa_left" : "fr3_sharpa"));
  CHECK(recorded.reference.quality.fingertip_error < 0.005);
  CHECK(recorded.reference.quality.penetration < 0.002);
}

TEST_CASE("retarget writes references that play shows") {
  const TemporaryFolder folder;
  const Json report =
      run_deft({"retarget", "cup_from_above", "--augment", "2", "--out", folder / "out", "--json"})
          .json();
  CHECK(report.at("fingertip_error_m").get<double>() < 0.005);
  CHECK(report.at("wrist_error_m").get<double>() < 0.08);
  const TensorFile file =
      TensorFile::read(folder / "out/reference-2.safetensors", "deft.reference");
  CHECK(file.at("joints", {report["frames"], 29}).values !=
        TensorFile::read(folder / "out/reference.safetensors", "deft.reference")
            .tensors.at("joints")
            .values);
  for (const Path& source : {folder / "out", folder / "out/reference-1.safetensors"})
    CHECK(run_deft({"play", source, "--out", folder / "a.png", "--width", "96", "--json"})
              .json()["frames"] == 6);
}

}  // namespace deft::test
