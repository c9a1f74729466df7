#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <deft/checks.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/described_robot.hpp>
#include <deft/services/reference.hpp>

#include "plugins/assets/mesh_text.hpp"
#include "urdf_text.hpp"

namespace deft::test {
namespace {

/// A pendulum about y, whose moving link holds `content`, and a massless frame at its end.
std::string pendulum_urdf(const std::string& content, const std::string& dynamics = "") {
  return R"(<robot name="p" version="1.1"><link name="base"/><link name="bob">)" + content +
         R"(</link><link name="end"/>
<joint name="swing" type="revolute"><parent link="base"/><child link="bob"/><axis xyz="0 2 0"/>
<limit lower="-1" upper="1" effort="5" velocity="20"/>)" +
         dynamics + R"(</joint>
<joint name="fixed" type="fixed"><parent link="bob"/><child link="end"/><origin xyz="0 0 -0.3"/></joint></robot>)";
}

std::string inertial_tag(const std::string& moments) {
  return R"(<inertial><origin xyz="0 0 -0.2" rpy="0 0 0.5"/><mass value="0.5"/><inertia )" +
         moments + "/></inertial>";
}

std::string visual_tag(const std::string& material) {
  return R"(<visual><geometry><sphere radius="0.01"/></geometry>)" + material + "</visual>";
}

std::string with_limit(const std::string& attributes) {
  return boost::replace_all_copy(pendulum_urdf(""),
                                 R"(lower="-1" upper="1" effort="5" velocity="20")", attributes);
}

std::string all_repairs(const DescribedRobot& robot) { return Json(robot.repairs).dump(); }

}  // namespace

TEST_CASE("a URDF pendulum with an offset, turned, full inertia has the period worked by hand") {
  const TemporaryFolder folder;
  write_file(folder / "p.urdf",
             pendulum_urdf(inertial_tag(
                 R"(ixx="0.004" iyy="0.002" izz="0.005" ixy="0.0005" ixz="0" iyz="0")")));
  write_json(
      folder / "p.json",
      Json::parse(
          R"({"urdf": "p.urdf", "gravity": true, "joints": {"swing": {"kp": 1e-6, "kd": 0, "armature": 0}}})"));
  const DescribedRobot robot = described(folder / "p.json");
  CHECK(robot.repairs.empty());
  CHECK(robot.mass() == 0.5F);
  const double about_y =
      0.004 * square(std::sin(0.5F)) + 0.002 * square(std::cos(0.5F)) + 0.0005 * std::sin(1.0);
  const double period = 2 * pi * std::sqrt((about_y + 0.5 * 0.04) / (0.5 * 9.81 * 0.2));

  Simulation swing(EVERY_BACKEND(), {.robot = robot, .control_period = 0.002F});
  swing.state.joint_positions = {0.05F};
  swing.start();
  CHECK(swing.state.links[robot.link("end")].pose.position.x() ==
        near(-0.3 * std::sin(0.05), 1e-6));
  swing.run(0.75 * period);
  CHECK(swing.state.joint_positions[0] == near(0, 0.0007));
  CHECK(swing.state.joint_velocities[0] == near(0.05 * 2 * pi / period, 0.005));
}

TEST_CASE("fitting gives a capsule back, whatever its pose, size or file") {
  Random random(GENERATE(1, 2, 3, 4));
  const float radius = random.uniform(0.005F, 0.02F);
  const float length = random.uniform(0.03F, 0.1F);
  const Vec3 center = random.in_cube(0.05F);
  const float pitch = random.uniform(-1.5F, 1.5F);
  const Vec3 half = length / 2 * Vec3(std::sin(pitch), 0, std::cos(pitch));
  const TemporaryFolder folder;
  std::filesystem::create_directories(folder / "pack/urdf");
  TriangleMesh mesh = tessellate(Shape::capsule(center - half, center + half, radius));
  for (Vec3& vertex : mesh.vertices) vertex *= 1000;
  write_file(folder / "pack/bob.obj", as_obj({mesh}));
  for (
      const std::string& collision :
      {fmt::format(
           R"(<origin xyz="{} {} {}" rpy="0 {} 0"/><geometry><capsule radius="{}" length="{}"/></geometry>)",
           center.x(), center.y(), center.z(), pitch, radius, length),
       std::string(
           R"(<geometry><mesh filename="package://pack/bob.obj" scale="0.001 0.001 0.001"/></geometry>)"),
       std::string(
           R"(<geometry><mesh filename="package://renamed/bob.obj" scale="0.001 0.001 0.001"/></geometry>)")}) {
    write_file(folder / "pack/urdf/p.urdf",
               pendulum_urdf("<collision>" + collision + "</collision>"));
    const Shape fitted = described(folder / "pack/urdf/p.urdf").links[1].shapes.at(0);
    CHECK(fitted.dimensions() == 1);
    CHECK(fitted.radius == near(radius, 0.0006));
    for (const Vec3& end : {Vec3(center + half), Vec3(center - half)})
      CHECK(distance(fitted, end).distance == near(-radius, 0.0012));
  }
}

TEST_CASE("what a URDF gets wrong is repaired, and reported") {
  const auto [text, report] = GENERATE(table<std::string, std::string>({
      {pendulum_urdf(""), "link 'bob' moves but has no mass"},
      {pendulum_urdf(inertial_tag(R"(ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0")")),
       "not positive"},
      {pendulum_urdf(inertial_tag(R"(ixx="1e-3" iyy="1e-5" izz="1e-5" ixy="0" ixz="0" iyz="0")")),
       "triangle"},
      {pendulum_urdf(inertial_tag(R"(ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0")")),
       "far too large"},
      {pendulum_urdf("", R"(<dynamics friction="10"/>)"), "more friction or damping"},
      {boost::replace_all_copy(pendulum_urdf(""), R"(effort="5")", R"(effort="0")"),
       "no effort limit"},
      {boost::replace_all_copy(pendulum_urdf(""), "revolute", "continuous"), "limited to one turn"},
      {pendulum_urdf(R"(<inertial><mass value=" 0.1 "/></inertial>)"), "inertia that is missing"},
      {pendulum_urdf(R"(<inertial><origin xyz="0 0 0"/></inertial>)"), "has no mass"},
      {pendulum_urdf(visual_tag(R"(<material name="red"><color rgba="255 0 0 1"/></material>)")),
       "material 'red' has a colour"},
      {pendulum_urdf(visual_tag(R"(<material><color rgba="1 0 0 1"/></material>)")), "has no name"},
      {pendulum_urdf("<collision/>", "<dynamics/>"), "<collision> with no geometry"},
      {with_limit(R"(effort="5" velocity="20")"), "'swing' has no range"},
      {with_limit(R"(lower="0" upper="0" effort="0" velocity="0")"), "'swing' has no range"},
      {with_limit(R"(lower="-1" upper="1")"), "no speed limit"},
      {with_limit(R"(lower="0.5" upper="0.5" effort="5" velocity="20")"), "is locked"},
  }));
  const DescribedRobot robot = from_urdf(text);
  CHECK_THAT(all_repairs(robot), ContainsSubstring(report));
  Simulation held(EVERY_BACKEND(), {.robot = robot});
  held.targets = {0.5F};
  held.run(3);
  CHECK(held.state.joint_positions[0] == near(0.5, 0.02));
}

TEST_CASE("a URDF that cannot be repaired is refused with the file, the place and the cause") {
  const std::string hand = read_file(three_fingers);
  const auto [before, after, cause] = GENERATE(table<std::string, std::string, std::string>({
      {R"( version="1.1")", "", "A capsule needs"},
      {R"(mimic joint="index_2")", R"(mimic joint="index_9")", "'index_9'"},
      {R"(mimic joint="index_2")", R"(mimic joint="index_3")", "form a loop"},
      {R"(multiplier="0.8")", R"(multiplier="0")", "multiplier of zero"},
      {R"(value="0.3")", R"(value="0,3")", "0,3"},
      {R"(upper="1.5")", R"(upper="-1.5")", "lower limit"},
      {R"(<box size="0.08 0.06 0.02"/>)", R"(<box size="80 60 20"/>)",
       "link 'palm': its geometry is over 10 m"},
      {R"(<box size="0.08 0.06 0.02"/>)", R"(<mesh filename="package://far/x.stl"/>)",
       R"("packages": {"far")"},
      {"</robot>", "", "not a valid URDF"},
  }));
  CHECK_THAT(refusal([&] { from_urdf(boost::replace_all_copy(hand, before, after)); }),
             ContainsSubstring("robot.urdf: ") && ContainsSubstring(cause));
  std::string huge = "<robot name='r'>";
  for (int link = 0; link < 5000; ++link) huge += fmt::format("<link name='{}'/>", link);
  CHECK_THAT(refusal([&] { from_urdf(huge + "</robot>"); }), ContainsSubstring("over 1024 links"));
}

TEST_CASE("a hand is drafted alike whatever the URDF's order and the turn of its root") {
  const DescribedRobot plain = described(three_fingers);
  CHECK(plain.description["fingers"] == Json{"thumb_3", "index_3", "middle_3"});
  CHECK(!plain.hands.at(0).left);
  CHECK((plain.hands[0].wrist.orientation * Vec3::UnitZ()).z() > 0.99F);
  CHECK(plain.actuators.size() == 6);

  std::string text = read_file(three_fingers);
  const std::size_t middle = text.find(R"(  <link name="middle_1")");
  const std::string moved = text.substr(middle, text.find("</robot>") - middle);
  text.erase(middle, moved.size());
  text.insert(text.find(R"(  <link name="palm")"),
              moved + R"(<link name="root"/><joint name="r" type="fixed">
      <parent link="root"/><child link="palm"/><origin xyz="1 2 3" rpy="1 2 3"/></joint>)");
  const DescribedRobot other = from_urdf(text);
  CHECK(names_of(other.joints) == names_of(plain.joints));
  for (const char* key : {"palm", "fingers", "wrist", "left"})
    CHECK(other.description.at(key) == plain.description.at(key));
}

TEST_CASE("check robot drafts a description that gives the same robot, and keeps an edited one") {
  const TemporaryFolder folder;
  const Json result = check_robot(catalog(), three_fingers, folder.path());
  CHECK(result["passed"] == true);
  CHECK(read_file(folder / "urdf.deft.png").starts_with("\x89PNG"));
  const DescribedRobot drafted = described(folder / "urdf.deft.json");
  CHECK(drafted.hands[0].wrist.position == described(three_fingers).hands[0].wrist.position);

  Json edited = read_json(folder / "urdf.deft.json");
  edited["joints"]["index_2"]["kp"] = 7;
  edited["couplings"]["middle_1"] = {{"leader", "index_1"}, {"ratio", -1}};
  write_json(folder / "urdf.deft.json", edited);
  check_robot(catalog(), three_fingers, folder.path());
  const DescribedRobot own = described(folder / "urdf.deft.json");
  CHECK(own.actuators.size() == 5);
  CHECK(std::ranges::find(own.actuators, own.joint("index_2"), &Actuator::joint)->kp == 7);

  edited["joints"]["indx_2"]["kp"] = 7;
  write_json(folder / "urdf.deft.json", edited);
  CHECK_THAT(refusal([&] { described(folder / "urdf.deft.json"); }),
             ContainsSubstring("did you mean 'index_2'"));
}

TEST_CASE("each URDF has its own description, which stands for it once it is edited") {
  const TemporaryFolder folder;
  const std::string hand = read_file(three_fingers);
  const auto version = [&](const char* name, const std::string& text) {
    std::filesystem::create_directories(folder / name);
    write_file(folder / name / "hand.urdf", text);
    return folder / name / "hand.urdf";
  };
  const auto check = [](const Path& urdf, const Path& out) -> Path {
    return check_robot(catalog(), urdf, out).at("description").get<std::string>();
  };
  const Path first = version("v1", hand);
  const Path second = version("v2", boost::replace_all_copy(hand, "middle", "centre"));
  const Path first_draft = check(first, folder.path());
  const Path second_draft = check(second, folder.path());
  CHECK(described(first_draft).description.at("fingers").at(2) == "middle_3");
  CHECK(described(second_draft).description.at("fingers").at(2) == "centre_3");

  // A draft that nobody has touched follows its URDF.
  version("v2", boost::replace_all_copy(hand, "middle", "third"));
  CHECK(check(second, folder.path()) == second_draft);
  CHECK(described(second_draft).description.at("fingers").at(2) == "third_3");

  const auto set_friction = [](const Path& file, double friction) {
    Json edited = read_json(file);
    edited["friction"] = friction;
    write_json(file, edited);
  };
  set_friction(check(first, folder / "v1"), 0.25);
  CHECK(described(first).links[0].friction == 0.25F);
  CHECK(described(second).links[0].friction == 1);
  set_friction(second_draft, 0.5);
  const Path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  CHECK(described(second).links[0].friction == 0.5F);
  std::filesystem::current_path(before);
}

TEST_CASE(
    "a hand with mimic joints is put on the FR3, and keeps them in the reference and in physics") {
  const Task task =
      Task::from_recipe(catalog(), "pick_up", "fast",
                        {R"(demos=["cube_lift"])", std::string("robot=") + three_fingers});
  testing::Episode episode(task);
  const Robot& robot = episode.scene().robot;
  REQUIRE(robot.couplings.size() == 3);
  CHECK(robot.joints.size() == 7 + 9);
  const Demo demo = load_demos(catalog(), find_demos(catalog(), "cube_lift")).front();
  const Reference reference =
      catalog().make<Retargeter>("two_stage", {episode.scene()})->retarget(demo);
  for (int step = 0; step < 40; ++step) episode.step();
  for (const auto& [follower, leader, ratio, offset] : robot.couplings) {
    CHECK((reference.joints.col(follower) - 0.8F * reference.joints.col(leader))
              .cwiseAbs()
              .maxCoeff() < 1e-4F);
    CHECK(episode.state().joint_positions[follower] ==
          near(0.8 * episode.state().joint_positions[leader], 1e-4));
  }
  CHECK(reference.quality.fingertip_error < 0.02F);
}

TEST_CASE("the controller runs a student of a hand with mimic joints") {
  const TemporaryFolder folder;
  const auto learn = [&](std::vector<std::string> arguments, const char* run) {
    arguments.insert(arguments.end(),
                     {"--steps", "1", "--out", folder / run, "--set", "run.closing_episodes=1",
                      "--set", "run.selection_episodes=1"});
    REQUIRE(run_deft(arguments).status == 0);
  };
  learn({"train", "pick_up", "--robot", three_fingers, "--demo", "cube_lift"}, "teacher");
  learn({"distill", folder / "teacher"}, "student");
  const Process::Result loop = Process({DEFT_ROBOT_LOOP, folder / "student"}).wait();
  CHECK(loop.status == 0);
  CHECK_THAT(loop.out, ContainsSubstring("the object rose"));
}

TEST_CASE("every maker's URDF loads with its mass, its fingers in order, and its side") {
  const auto [file, joints, thumb, index,
              left] = GENERATE(table<std::string, int, std::string, std::string, bool>({
      {"allegro_hand/allegro_hand_right", 16, "link_15.0", "link_3.0", false},
      {"leap_hand/leap_hand_right", 16, "thumb_fingertip", "fingertip", false},
      {"shadow_hand_urdf/shadow_hand_right", 24, "thdistal", "ffdistal", false},
      {"right_sharpa_wave/right_sharpa_wave", 22, "right_thumb_DP", "right_index_DP", false},
      {"right_sharpa_wave/right_sharpa_wave_with_flange", 22, "right_thumb_DP", "right_index_DP",
       false},
      {"left_sharpa_wave/left_sharpa_wave", 22, "left_thumb_DP", "left_index_DP", true},
      {"left_sharpa_wave/left_sharpa_wave_with_flange", 22, "left_thumb_DP", "left_index_DP", true},
      {"fr3_urdf/fr3", 7, "", "", false},
  }));
  const Path path = data("robots/" + file + ".urdf");
  CAPTURE(file);
  const std::string text = read_file(path);
  double mass = 0;
  for (auto at = text.find("<mass"); at != std::string::npos; at = text.find("<mass", at + 1))
    mass += std::stod(text.substr(text.find('"', at) + 1, 30));
  const Json result = check_robot(catalog(), path);
  CHECK(result.at("problems") == Json::array());
  CHECK(result.at("fit_error_mm").get<double>() <= 2);
  CHECK(result.at("joints") == joints);
  CHECK(result.at("mass_kg").get<double>() == near(mass, 1e-4));
  const DescribedRobot robot = described(path);
  REQUIRE(robot.hands.size() == (thumb.empty() ? 0 : 1));
  if (thumb.empty()) return;
  CHECK(robot.description["fingers"][0] == thumb);
  CHECK(robot.description["fingers"][1] == index);
  CHECK(robot.hands[0].left == left);
}

}  // namespace deft::test
