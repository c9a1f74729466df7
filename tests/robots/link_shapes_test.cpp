#include <deft/checks.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/assets.hpp>

#include "plugins/assets/mesh_text.hpp"
#include "urdf_text.hpp"

namespace deft::test {
namespace {

float distance_from(const std::vector<Shape>& shapes, const Vec3& point) {
  return distance(Object{.shapes = shapes}, point).distance;
}

/// Two jaws that slide along y from a plate. `pad` is the jaw on the side of +y or -y.
std::string jaws_urdf(const std::function<std::string(float side)>& pad) {
  std::vector<UrdfLink> jaws;
  for (const float side : {1.F, -1.F}) {
    jaws.push_back({side > 0 ? "one" : "other",
                    "base",
                    pad(side),
                    {0, 0, 0.02F},
                    {0, side, 0},
                    0,
                    0.04F,
                    0,
                    "prismatic",
                    side > 0 ? "" : R"(<mimic joint="one"/>)"});
  }
  return urdf_of(box_tag({0.04F, 0.12F, 0.03F}, Vec3::Zero()), jaws);
}

}  // namespace

TEST_CASE("thin box pads close on a block to its own width") {
  const DescribedRobot robot = from_urdf(jaws_urdf(
      [](float side) { return box_tag({0.025F, 0.004F, 0.05F}, {0, 0.002F * side, 0.025F}); }));
  CHECK(robot.links[robot.link("one")].shapes.at(0).half_extents == Vec3(0.0125F, 0.002F, 0.025F));
  Object block = Object::box("block", Vec3::Constant(0.03F), 0.05F);
  block.pose.position.z() = 0.05F;
  Simulation grip(EVERY_BACKEND(), {.robot = robot, .objects = {block}, .gravity = Vec3::Zero()});
  grip.state.joint_positions = {0.025F, 0.025F};
  grip.start();
  grip.targets = {0};
  grip.run(1);
  CHECK(grip.state.joint_positions[0] == near(0.015, 5e-4));
}

TEST_CASE("a cylinder keeps its flat ends and its round side, from a disc to a rod") {
  const auto [radius, length] =
      GENERATE(table<float, float>({{0.04F, 0.004F}, {0.01F, 0.015F}, {0.009F, 0.05F}}));
  const DescribedRobot robot = from_urdf(urdf_of(
      "",
      {{"tip", "base",
        collision_tag(fmt::format(R"(<cylinder radius="{}" length="{}"/>)", radius, length))}}));
  const std::vector<Shape>& shapes = robot.links[1].shapes;
  CHECK(distance_from(shapes, {radius / 2, 0, length / 2}) == near(0, 1e-6));
  for (int step = 0; step < 100; ++step) {
    const Vec3 out = rotation(Vec3::UnitZ(), 0.063F * static_cast<float>(step)) * Vec3::UnitX();
    REQUIRE(distance_from(shapes, radius * out) == near(0, 5e-4));
    REQUIRE(distance_from(shapes, radius * out + Vec3(0, 0, length / 2)) ==
            near(0, robot.shape_errors.at(0).gripping_side + 1e-5));
  }
  CHECK(robot.shape_errors.at(0).gripping_side < 0.002F);
}

TEST_CASE("a hooked finger's mesh is followed to 2 mm, and the error is reported") {
  Random random(GENERATE(1, 2, 3));
  const float bend = random.uniform(0.4F, 1.2F);
  const float width = random.uniform(0.012F, 0.025F);
  const Pose knee{{0, 0.025F, 0.04F}, rotation(Vec3::UnitX(), bend)};
  const std::vector<Shape> truth{Shape::box({width, 0.008F, 0.04F}, {{0, 0.025F, 0.02F}}),
                                 Shape::box({width, 0.005F, 0.025F}, knee * Pose{{0, 0, 0.0125F}}),
                                 Shape::sphere(knee * Vec3(0, 0, 0.025F), 0.007F)};
  const TemporaryFolder folder;
  write_file(folder / "hook.obj", as_obj({surface_of(Object{.shapes = truth})}));
  write_file(
      folder / "hooks.urdf", jaws_urdf([](float side) {
        return collision_tag(fmt::format(R"(<mesh filename="hook.obj" scale="1 {} 1"/>)", side));
      }));
  const DescribedRobot robot = described(folder / "hooks.urdf");
  const std::vector<Shape>& fitted = robot.links[robot.link("one")].shapes;
  CHECK(fitted.size() <= 5);
  for (int trial = 0; trial < 3000; ++trial) {
    const Vec3 point = knee.position + random.in_cube(0.05F);
    if (const float exact = distance_from(truth, point); exact > 0.002F)
      REQUIRE(distance_from(fitted, point) == near(exact, 0.002));
  }
  const Json report = check_robot(catalog(), folder / "hooks.urdf");
  CHECK(report.at("fit").at("one").at("shapes") == fitted.size());
  CHECK(report.at("fit_error_mm").get<double>() > 0);
  CHECK(report.at("fit_error_mm").get<double>() <= 2);
}

TEST_CASE("a maker's fingertip mesh lies within 2 mm of its shapes") {
  const DescribedRobot robot = described(data("robots/right_sharpa_wave/right_sharpa_wave.urdf"));
  const std::vector<Pose> poses = link_poses(robot, std::vector<float>(robot.joints.size()));
  const int pad = robot.link("right_index_DP");
  const Pose rubber = poses[pad].inverse() * poses[robot.link("right_index_elastomer")];
  const TriangleMesh mesh = catalog().make<MeshLoader>("assimp")->read_triangles(
      data("robots/right_sharpa_wave/meshes/elastomer_HB1_4F.STL"));
  float furthest = -unlimited;
  for (const Vec3& vertex : mesh.vertices)
    furthest = std::max(furthest, distance_from(robot.links[pad].shapes, rubber * vertex));
  CHECK(furthest == near(0, 0.002));
  CHECK(robot.links[pad].shapes.size() <= 3);
}

}  // namespace deft::test
