#include "pose_option.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace deft::workcell {

std::size_t list_size(const Options& options, const std::string& key) {
  const Json& list = options.json().at(key);
  return list.is_array() ? list.size() : 0;
}

std::optional<GivenPose> read_pose(const Options& options, const std::string& key, float furthest) {
  options.ignore(key);
  if (!options.has(key)) return std::nullopt;
  const std::size_t size = list_size(options, key);
  if (size != 3 && size != 6 && size != 7) {
    options.fail(key, fmt::format("expected [x,y,z], [x,y,z,roll,pitch,yaw] or "
                                  "[x,y,z,qw,qx,qy,qz], found {:.60}",
                                  options.json().at(key).dump()));
  }
  const std::vector<float> values = options.numbers(key, std::vector<double>(size));
  GivenPose pose{Vec3(values.data()), std::nullopt};
  if (!(pose.position.cwiseAbs().maxCoeff() <= furthest))
    options.fail(key, fmt::format("x, y and z must be within {} of zero; give metres", furthest));
  if (size == 6) {
    constexpr float most_angle = 6.3F;  // A whole turn, however it was rounded.
    if (!(Vec3(&values[3]).cwiseAbs().maxCoeff() <= most_angle))
      options.fail(key, "an angle is over a whole turn; give radians");
    pose.orientation = rotation(Vec3::UnitZ(), values[5]) * rotation(Vec3::UnitY(), values[4]) *
                       rotation(Vec3::UnitX(), values[3]);
  } else if (size == 7) {
    const Quat turn(values[3], values[4], values[5], values[6]);
    if (!(std::abs(turn.norm() - 1) <= 0.01F))
      options.fail(key, "its last four numbers must be a quaternion w, x, y, z of length 1");
    pose.orientation = turn.normalized();
  }
  return pose;
}

Json list_of(std::span<const float> values) {
  Json list = Json::array();
  for (const double value : values) list.push_back(std::round(1e5 * value) / 1e5 + 0.0);
  return list;
}

Json list_of(const Quat& orientation) {
  return list_of(std::array{orientation.w(), orientation.x(), orientation.y(), orientation.z()});
}

Json list_of(const Pose& pose) {
  Json list = list_of(pose.position);
  for (const Json& value : list_of(pose.orientation)) list.push_back(value);
  return list;
}

}  // namespace deft::workcell
