#include "support/demos.hpp"

namespace deft::test {
namespace {

/// The furthest that a keypoint or a corner of the object is from its place in the other demo.
float difference(const Demo& one, const Demo& other) {
  REQUIRE(std::abs(std::ssize(one.frames) - std::ssize(other.frames)) <= 1);
  float most = 0;
  for (std::size_t index = 0; index < std::min(one.frames.size(), other.frames.size()); ++index) {
    const auto& [hand, object, second_hand, bodies] = one.frames[index];
    const auto& [other_hand, other_object, also_second, other_bodies] = other.frames[index];
    for (std::size_t k = 0; k < hand.size(); ++k)
      most = std::max(most, (hand[k] - other_hand[k]).norm());
    most = std::max(
        most, (object * Vec3::Constant(0.025F) - other_object * Vec3::Constant(0.025F)).norm());
  }
  return most;
}

}  // namespace

TEST_CASE("a demo as people save it loads as the clean one does") {
  const Demo clean = load_json(recorded_cube());
  Json json = recorded_cube();
  float tolerance = 2e-5F;
  std::string prefix;
  SECTION("in millimetres") {
    json = recorded_cube(1000);
    json["units"] = "mm";
  }
  SECTION("with y up") {
    json = recorded_cube(1, rotation(Vec3::UnitX(), -pi / 2).toRotationMatrix());
    json["up_axis"] = "y";
  }
  SECTION("elsewhere, on a table whose height is not given") {
    json["table_z"] = nullptr;
    for (Json& frame : json["frames"]) {
      for (const int axis : {0, 2}) {
        frame["object_position"][axis] = frame["object_position"][axis].get<float>() + 0.8F;
        for (Json& point : frame["keypoints"]) point[axis] = point[axis].get<float>() + 0.8F;
      }
    }
  }
  SECTION("at 15 frames a second") {
    json["fps"] = 15;
    for (std::size_t index = 1; index < json["frames"].size(); ++index) json["frames"].erase(index);
    tolerance = 2e-3F;
  }
  SECTION("with frames missing") {
    json["frames"][10] = nullptr;
    json["frames"][50]["keypoints"] = nullptr;
    json["frames"][51]["keypoints"][3][1] = nullptr;
    json["frames"][80]["object_position"] = nullptr;
    tolerance = 2e-3F;
  }
  SECTION("with times in place of the frames that were dropped") {
    for (int index = 0; Json& frame : json["frames"]) frame["time"] = 5 + index++ / 30.0;
    json["frames"].erase(60);
    tolerance = 1e-3F;
  }
  SECTION("with quaternions of any length and sign") {
    for (int index = 0; Json& frame : json["frames"]) {
      for (Json& part : frame["object_quaternion_wxyz"])
        part = part.get<float>() * (index % 2 == 0 ? 3.F : -0.2F);
      ++index;
    }
  }
  SECTION("with a byte-order mark and a comment") { prefix = "\xEF\xBB\xBF// Take 2\r\n"; }
  CHECK(difference(load_json(json, prefix), clean) < tolerance);
}

TEST_CASE("a demo that is wrong or ambiguous is refused with the file, the place and the cause") {
  Json json = recorded_cube();
  const auto refused = [&](const std::string& cause) {
    CHECK_THAT(refusal([&] { load_json(json); }),
               ContainsSubstring("demo.json: ") && ContainsSubstring(cause));
    json = recorded_cube();
  };
  json = recorded_cube(1000);
  refused("mesh_units");
  json = recorded_cube(1000);
  json["mesh_units"] = "mm";
  refused(R"(is "units" right?)");
  json = recorded_cube(1, rotation(Vec3::UnitX(), -pi / 2).toRotationMatrix());
  refused("up_axis");
  json["handedness"] = "left";
  refused("fingers bend backwards");
  json["version"] = 2;
  refused("reads version 1");
  json.erase("fps");
  refused(R"("fps" is missing)");
  json["frames"][7]["keypoints"].erase(20);
  refused("frames[7].keypoints: expected 21 items, found 20");
  json["frames"][7]["object_position"][1] = "0,5";
  refused("frames[7].object_position[1]: expected a number");
  json["frames"][7]["object_quaternion_wxyz"] = {0, 0, 0, 0};
  refused("no rotation");
  json["frames"][30]["object_quaternion_wxyz"] = {0, 0, 0, 1};
  refused("at 1.00 s: the object turns 180 degrees");
  for (int index = 30; index < 50; ++index) json["frames"][index] = nullptr;
  refused("no complete frame from 0.97 s to 1.67 s");
  for (Json& frame : json["frames"]) frame["object_position"][1] = 0.5;
  refused("never within 2 cm");
  json["frames"] = Json::array();
  refused("span 0 s");
  json.erase("box");
  json["mesh"] = "absent.obj";
  refused("absent.obj");
}

TEST_CASE("a script keeps the bones' lengths, and puts the fingertips where it says") {
  const Path file = find_demos(catalog(), "cube_carry").front();
  Json json = read_json(file);
  const Demo demo = load_demo(file);
  const DemoFrame& last = demo.frames.back();
  CHECK((last.object.position - Vec3(-0.05F, 0.2F, 0.175F)).norm() < 1e-5);
  for (int finger = 0; finger < human_fingers; ++finger) {
    const std::vector<float> wanted = json["script"]["fingertips"][finger];
    CHECK((last.object.to_local(last.hand[hand_point(finger, 3)]) - Vec3(wanted.data())).norm() <
          1e-3);
    for (int joint = 0; joint < 3; ++joint) {
      const auto bone = [&](const DemoFrame& frame) {
        return (frame.hand[hand_point(finger, joint + 1)] - frame.hand[hand_point(finger, joint)])
            .norm();
      };
      for (const DemoFrame& frame : demo.frames) REQUIRE(bone(frame) == near(bone(last), 3e-4));
    }
  }
  json["script"]["fingertips"][2] = {0.2, 0, 0};
  CHECK_THAT(refusal([&] { load_json(json); }),
             ContainsSubstring("script.fingertips[2]: from this wrist"));
}

TEST_CASE("the two noisy recordings are refused with the cause") {
  const Path clip =
      data(std::string("demos/") + GENERATE("dexmv_mustard_noisy", "doasido_whisk_noisy"));
  CHECK_THAT(refusal([&] { load_demo(clip); }), ContainsSubstring("degrees in one frame"));
}

}  // namespace deft::test
