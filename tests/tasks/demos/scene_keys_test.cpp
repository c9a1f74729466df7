// The keys of a demo that describe things: shapes, fixtures, a tool and a second hand.
#include <deft/kinematics.hpp>
#include <deft/services/reference.hpp>

#include "support/demos.hpp"

namespace deft::test {
namespace {

Demo loaded(const Json& json) {
  const TemporaryFolder folder;
  write_json(folder / "demo.json", json);
  return load_demo(folder.path());
}

}  // namespace

TEST_CASE(
    "an object of shapes has their mass in closed form, and its tool part moves with its frame") {
  Json json = read_json(find_demos(catalog(), "cube_lift").front());
  json.erase("box");
  json["mass"] = 0.3;
  json["shapes"] = Json::parse(
      R"([{"box": [0.05, 0.05, 0.05]}, {"box": [0.05, 0.1, 0.05], "position": [0, 0.075, 0]}])");
  json["tool"] = Json::parse(
      R"({"use": "strike", "from": [0, 0.125, 0], "to": [0, 0.125, 0], "radius": 0.01})");
  const Demo demo = loaded(json);
  CHECK(demo.object.inertia.center.norm() < 1e-6);
  CHECK(demo.object.inertia.tensor.isApprox(Inertia::solid_box(0.3F, {0.05F, 0.15F, 0.05F}).tensor,
                                            1e-4F));
  CHECK(demo.tool.value_or(Tool{}).ends[0].isApprox(Vec3(0, 0.075F, 0), 1e-5F));
}

TEST_CASE("a socket in millimetres with y up is the same as in metres with z up") {
  const Mat3 y_up = rotation(Vec3::UnitX(), -pi / 2).toRotationMatrix();
  Json json = recorded_cube(1000, y_up);
  json.update(Json::parse(R"({"units": "mm", "up_axis": "y", "fixtures": [
      {"name": "hole", "socket": {"diameter": 27, "depth": 40}, "position": [100, 40, -200]}]})"));
  const Object hole = loaded(json).fixtures.at(0);
  CHECK(hole.pose.position.isApprox(Vec3(0.1F, 0.2F, 0.04F), 1e-4F));
  CHECK(hole.pose.orientation.angularDistance(Quat::Identity()) < 1e-3);
  CHECK(distance(hole, {0, 0, -0.02F}).distance == near(0.0135, 1e-6));
}

TEST_CASE("bad shapes, fixtures and second hands are refused with their place") {
  for (
      const auto& [patch, cause] : std::vector<std::array<std::string, 2>>{
          {R"({"box": [0.1, 0.1, 0.1]})", R"(give one of "mesh", "box" and "shapes")"},
          {R"({"shapes": []})", "shapes: expected from 1 to 64"},
          {R"({"shapes": [{"box": [0.02, 0.02, 0.02], "radius": 0.02}]})", "shapes[0].radius"},
          {R"({"fixtures": [{"name": "table", "box": [1, 1, 1]}]})",
           "fixtures[0].name: that name is taken"},
          {R"({"fixtures": [{"name": "hole", "socket": {"depth": 0.1}}]})",
           R"("diameter" is missing)"},
          {R"({"tool": {"use": "wype"}})", "did you mean 'wipe'"},
          {R"({"script": {"handover": {"wrist": [0, 0.3, 0]}}})", "script.handover.fingertips[0]"},
          {R"({"script": {"path": [{"seconds": 1, "offset": [0, 0, 0.1], "slide": [0.2, 0, 0]}]}})",
           "script.path[0]: from this wrist"}}) {
    Json json = read_json(find_demos(catalog(), "bar_handover").front());
    json.merge_patch(Json::parse(patch));
    CHECK_THAT(refusal([&] { loaded(json); }), ContainsSubstring(cause));
  }
}

TEST_CASE("the two-armed robot is the right and the left side by side, and they collide") {
  const auto both = catalog().make<Robot>("fr3_sharpa_bimanual");
  Random random(3);
  const std::vector<float> joints = random_joint_positions(*both, random);
  const std::vector<Pose> poses = link_poses(*both, joints);
  for (const bool left : {false, true}) {
    const auto one = catalog().make<Robot>(left ? "fr3_sharpa_left" : "fr3_sharpa");
    const workcell::Limb limb = workcell::limbs_of(*both, left).front();
    CHECK(limb.robot.self_collisions == one->self_collisions);
    for (int link = limb.first_link;
         const Pose& alone : link_poses(*one, std::span(joints).subspan(limb.first_joint, 29)))
      REQUIRE((poses[link++].position - alone.position - Vec3(0, left ? 0.35F : -0.35F, 0)).norm() <
              1e-5);
  }
  CHECK(std::ranges::count(both->self_collisions, std::array{both->link("right_index_PP"),
                                                             both->link("left_thumb_PP")}) == 1);
}

TEST_CASE("fixtures move with each augmentation, and play shows them") {
  const Demo demo = load_demo("peg_square");
  const Scene scene = workcell::make_scene(Workcell(*catalog().make<Robot>("fr3_sharpa")),
                                           demo.object, demo.fixtures);
  const auto retargeter = catalog().make<Retargeter>("two_stage", {scene});
  Random random(1);
  const Reference moved = retargeter->augment(retargeter->retarget(demo), random);
  CHECK(moved.fixtures.at(0).to_local(moved.object.back().position).head<2>().norm() < 5e-4);
  const TemporaryFolder folder;
  REQUIRE(run_deft({"retarget", "peg_square", "--out", folder / "out"}).status == 0);
  CHECK(run_deft({"play", folder / "out", "--out", folder / "a.png", "--width", "96"}).status == 0);
}

}  // namespace deft::test
