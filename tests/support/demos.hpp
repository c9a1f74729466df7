#pragma once

#include <deft/services/demo.hpp>

#include "support.hpp"

namespace deft::test {

inline Demo load_demo(const std::string& name) {
  return load_demos(catalog(), find_demos(catalog(), name)).front();
}

inline Demo load_json(const Json& json, const std::string& prefix = "") {
  const TemporaryFolder folder;
  write_file(folder / "demo.json", prefix + json.dump());
  return load_demo(folder.path());
}

/// A shipped demo of one box, written out frame by frame as a recording would be. `change` is
/// applied to the world, after `scale`.
inline Json recorded(const std::string& name, float scale, const Mat3& change) {
  const Demo demo = load_demo(name);
  const Vec3 size =
      2 * scale * (demo.object.shapes[0].half_extents.array() + demo.object.shapes[0].radius);
  const auto list = [&](const Vec3& point) {
    const Vec3 moved = scale * (change * point);
    return Json{moved.x(), moved.y(), moved.z()};
  };
  const bool mirrored = change.determinant() < 0;
  Json json = {{"fps", 30},
               {"handedness", mirrored ? "left" : "right"},
               {"table_z", 0},
               {"box", {size.x(), size.y(), size.z()}}};
  for (const DemoFrame& moment : demo.frames) {
    const Pose& object = moment.object;
    const Quat turn(change * object.orientation * (mirrored ? change : Mat3::Identity()));
    Json frame = {{"object_position", list(object.position)},
                  {"object_quaternion_wxyz", {turn.w(), turn.x(), turn.y(), turn.z()}}};
    for (const Vec3& point : moment.hand) frame["keypoints"].push_back(list(point));
    if (moment.second_hand) {
      const HandPoints second = moment.second_hand.value_or(HandPoints{});
      for (const Vec3& point : second) frame["second_keypoints"].push_back(list(point));
    }
    json["frames"].push_back(frame);
  }
  return json;
}

inline Json recorded_cube(float scale = 1, const Mat3& change = Mat3::Identity()) {
  return recorded("cube_turn", scale, change);
}

inline Json left_handed_cube() { return recorded_cube(1, Vec3(1, -1, 1).asDiagonal()); }

}  // namespace deft::test
