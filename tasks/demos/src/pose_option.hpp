// Poses and lists of numbers, as a workcell's options hold them.
#pragma once

#include <deft/math.hpp>
#include <deft/options.hpp>
#include <optional>
#include <span>

namespace deft::workcell {

struct GivenPose {
  Vec3 position;
  std::optional<Quat> orientation;

  [[nodiscard]] Pose or_turned(const Quat& drafted) const {
    return {position, orientation.value_or(drafted)};
  }
};

/// x, y and z, each within `furthest`; then nothing, roll, pitch and yaw as in a URDF, or a
/// quaternion. Empty if the key is absent.
std::optional<GivenPose> read_pose(const Options& options, const std::string& key, float furthest);

/// The length of the list under a key that is present; 0 if it is no list.
std::size_t list_size(const Options& options, const std::string& key);

/// Rounded to five decimals, so that a draft reads well.
Json list_of(std::span<const float> values);
Json list_of(const Quat& orientation);
Json list_of(const Pose& pose);

}  // namespace deft::workcell
