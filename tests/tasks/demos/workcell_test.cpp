#include <deft/kinematics.hpp>
#include <deft/services/clearance.hpp>
#include <deft/services/depth_camera.hpp>
#include <deft/services/stand_in.hpp>
#include <deft/services/workcell.hpp>
#include <deft/trained_policy.hpp>

#include "support/demos.hpp"

namespace deft::test {
namespace {

Workcell cell_of(const std::string& robot, const std::vector<std::string>& settings) {
  Options options;
  options.set(settings);
  return make_workcell(catalog(), robot, options);
}

Vec3 resting_wrist(const Robot& robot) {
  std::vector<float> joints(robot.joints.size());
  std::ranges::transform(robot.joints, joints.begin(), &Joint::rest);
  return link_poses(robot, joints)[robot.hands[0].palm] * robot.hands[0].wrist.position;
}

std::string allegro() { return data("robots/allegro_hand/allegro_hand_right.urdf"); }

}  // namespace

TEST_CASE("a higher table takes the arm, the object and the camera with it") {
  const Workcell low = cell_of("auto", {});
  const Workcell high = cell_of("auto", {"workcell.table_height=0.75"});
  const Vec3 rise(0, 0, 0.75F - Workcell::standard_table_height);
  CHECK((resting_wrist(high.robot) - resting_wrist(low.robot)).isApprox(rise, 1e-4F));
  const Scene scene = workcell::make_scene(high, Object::box("", {0.1F, 0.1F, 0.1F}, 1));
  CHECK(workcell::table_top(scene) == near(0.75, 1e-6));
  CHECK(scene.objects[workcell::object].pose.position.z() == near(0.8, 1e-6));
  const Options camera;
  high.aim_camera(camera);
  CHECK((DepthCamera(camera).pose.position - DepthCamera(Options()).pose.position)
            .isApprox(rise, 1e-4F));
}

TEST_CASE("shipped policies work wherever the workcell stands") {
  const Process::Result result =
      run_deft({"eval", GENERATE("pick_up", "pick_up:student"), "--demo", "cube_lift", "--physics",
                "simd", "--episodes", "32", "--json", "--set", "workcell.table_height=0.9", "--set",
                "workcell.base=[1,2,0.9,0,0,2]"});
  CAPTURE(result.err);
  REQUIRE(result.status == 0);
  CHECK(result.json().at("success_rate").get<double>() > 0.9);
  CHECK(result.json().at("protocol_changes").contains("workcell.table_height"));
}

TEST_CASE("a workcell's bad options are refused with the key and the cause") {
  const auto [setting, message] = GENERATE(table<std::string, std::string>(
      {{"workcell.table_height=750", "table_height"},
       {"workcell.tabel_height=1", "did you mean 'table_height'"},
       {"workcell.base=[0,0,0]", "must not be below the table's top"},
       {"workcell.base=[0,0]", "expected [x,y,z]"},
       {"workcell.mount=[0,0,0,90,0,0]", "give radians"},
       {"workcell.rest=[0,0,0]", "expected a list of 7 positions"},
       {"workcell.rest=[0,1.7,0,-1.5,0,3,0]", "the table"},
       {"workcell.flange=wirst", "unknown link 'wirst'"},
       {"workcell.arm=absent.urdf", "absent.urdf"}}));
  CHECK_THAT(refusal([&] { cell_of("auto", {setting}); }), ContainsSubstring(message));
}

TEST_CASE("any arm gets a mount, a work area and a clear rest pose with its hand over that") {
  const std::string arm = data(GENERATE("robots/xarm7/xarm7.urdf", "robots/fr3_urdf/fr3.urdf"));
  const Workcell cell = cell_of(GENERATE_COPY(allegro(), std::string("auto")),
                                {"workcell.arm=" + arm, "workcell.table_height=0.75"});
  CAPTURE(arm, cell.robot.name);
  CHECK(joints_above(cell.robot, cell.robot.hands[0].palm).size() == 7);
  CHECK(Clearance(cell.robot, cell.table_height).at({}).empty());
  const Vec3 wrist = cell.work_frame().to_local(resting_wrist(cell.robot));
  CHECK(wrist.head<2>().norm() < 0.2F);
  CHECK(wrist.z() == near(0.35, 0.1));
}

TEST_CASE(
    "an xArm7 with an Allegro hand learns a recorded clip, and its student runs in the "
    "controller") {
  const TemporaryFolder folder;
  std::filesystem::copy(data("robots/xarm7"), folder / "arm",
                        std::filesystem::copy_options::recursive);
  const auto learn = [](std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--json", "--set", "run.selection_episodes=1", "--set",
                                       "run.closing_episodes=32"});
    const Process::Result result = run_deft(arguments);
    CAPTURE(result.err);
    REQUIRE(result.status == 0);
    return result.json().at("eval").at("success_rate").get<double>();
  };
  CHECK(learn({"train", "pick_up", "--robot", allegro(), "--demo",
               data("demos/dexycb_foam_brick_s01_153322"), "--set",
               "workcell.arm=" + (folder / "arm/xarm7.urdf").string(), "--set",
               "workcell.table_height=0.75", "--steps", "600000", "--out", folder / "teacher"}) >=
        0.85);
  std::filesystem::rename(folder / "arm", folder / "gone");
  CHECK(learn({"distill", folder / "teacher", "--steps", "60000", "--out", folder / "student"}) >=
        0.8);

  Controller controller(catalog(), folder / "student");
  StandIn robot(catalog(), controller);
  const auto run_until = [&](Controller::Phase phase) {
    for (int step = 0;; ++step) {
      const Controller::Command command = controller.step(robot.report(), robot.time());
      CAPTURE(command.cause);
      REQUIRE((step < 3000 && command.hold == Controller::Hold::none));
      robot.drive(command.targets);
      if (command.phase == phase) return;
    }
  };
  run_until(Controller::Phase::ready);
  robot.lay_table();
  controller.start();
  run_until(Controller::Phase::finished);
  CHECK(robot.state().objects[workcell::object].pose.position.z() > 0.75 + 0.08);
}

}  // namespace deft::test
