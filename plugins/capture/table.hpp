// Where the table is, from every rest of the object.
#pragma once

#include "stills.hpp"

namespace deft::capture {

/// In the camera's frame.
struct Table {
  Vec3 up;
  float level = 0;  ///< Of its top along `up`, m.
  std::vector<Still> rests{};

  /// Of the object's lowest point, m.
  [[nodiscard]] float height(const Object& object, const Pose& pose) const {
    return up.dot(pose.position) - reach_along(object, pose.orientation.conjugate() * -up) - level;
  }
};

/// The plane that most stills lie flat on and that the object stays above; empty if none is known
/// to be a rest. `up` and `starts_in_hand` are given only if the user knows them.
std::optional<Table> find_table(const Footage& footage, const Object& object,
                                const std::vector<Still>& stills, const std::optional<Vec3>& up,
                                std::optional<bool> starts_in_hand);

/// Takes out the small errors by which each rest floats or leans, and blends that in between.
void settle_on(const Table& table, const Object& object, Footage& footage);

}  // namespace deft::capture
