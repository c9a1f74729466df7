#include <deft/services/reference.hpp>

#include "support/demos.hpp"

namespace deft::test {

TEST_CASE("a demo of the other hand is its mirror image, with its object, tool and fixtures") {
  const TemporaryFolder folder;
  Json json = read_json(find_demos(catalog(), "hammer_strike").front());
  SECTION("of shapes") {}
  SECTION("of a mesh") {
    json = recorded_cube();
    json.update(
        {{"box", nullptr}, {"mesh", "wedge.obj"}, {"convex_parts", true}, {"mesh_units", "mm"}});
    write_file(folder / "wedge.obj",
               "v -25 -25 -25\nv 25 -25 -25\nv 25 25 -25\nv -25 25 -25\nv -25 25 25\nv 25 25 25\n"
               "f 1 4 3 2\nf 1 5 4\nf 4 5 6 3\nf 3 6 2\nf 1 2 6 5\n");
  }
  write_json(folder / "demo.json", json);
  const Demo right = load_demo(folder.path());
  workcell::Workcells robots(catalog(), "fr3_sharpa_left");
  const Demo left = robots.load_demos({folder / "demo.json"}).front();
  REQUIRE((left.left && left.mirrored && !right.mirrored));
  CHECK_THAT(left.repairs.at(0), ContainsSubstring("mirrored"));

  const auto image = [](const Vec3& point) { return Vec3(point.x(), -point.y(), point.z()); };
  Random random;
  for (std::size_t index = 0; index < right.frames.size(); index += 10) {
    const DemoFrame& one = right.frames[index];
    const DemoFrame& other = left.frames[index];
    for (std::size_t k = 0; k < one.hand.size(); ++k)
      REQUIRE((image(one.hand[k]) - other.hand[k]).norm() < 1e-4F);
    REQUIRE((image(one.object * right.object.inertia.center) -
             other.object * left.object.inertia.center)
                .norm() < 1e-4F);
    const Vec3 point = one.object.position + random.in_cube(0.03F);
    const auto agree = [&](const Object& thing, const Pose& pose, const Object& twin,
                           const Pose& twins_pose) {
      CHECK(distance(thing, pose.to_local(point)).distance ==
            near(distance(twin, twins_pose.to_local(image(point))).distance, 1e-3));
    };
    agree(right.object, one.object, left.object, other.object);
    for (std::size_t k = 0; k < right.fixtures.size(); ++k)
      agree(right.fixtures[k], right.fixtures[k].pose, left.fixtures[k], left.fixtures[k].pose);
    if (right.tool && left.tool)
      CHECK((image(one.object * right.tool->ends[0]) - other.object * left.tool->ends[0]).norm() <
            1e-4F);
  }
}

TEST_CASE("retarget mirrors a left-handed demo for a right hand, and says so") {
  const TemporaryFolder folder;
  write_json(folder / "demo.json", left_handed_cube());
  const Process::Result result = run_deft(
      {"retarget", folder.path(), "--robot", "fr3_sharpa", "--out", folder / "out", "--json"});
  CHECK_THAT(result.err, ContainsSubstring("mirrored"));
  CHECK(result.json().at("mirrored") == true);
  CHECK(result.json().at("fingertip_error_m").get<double>() < 0.005);
}

TEST_CASE("a demo that the robot cannot follow is refused before any mesh is prepared") {
  workcell::Workcells robots(catalog(), "fr3_sharpa");
  std::vector<std::string> stages;
  const Progress progress{
      [&](const std::string& stage, double, const std::string&) { stages.push_back(stage); }};
  const std::vector files{find_demos(catalog(), "cup_lift").front(),
                          find_demos(catalog(), "bar_handover").front()};
  CHECK_THAT(refusal([&] { robots.load_demos(files, progress); }), ContainsSubstring("two-handed"));
  CHECK(stages.empty());
}

}  // namespace deft::test
