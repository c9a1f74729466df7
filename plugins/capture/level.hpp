// Putting a motion on the table.
#pragma once

#include "refine.hpp"

namespace deft::capture {

/// In a camera's frame. One is seldom rolled, and mostly looks somewhat down.
inline Vec3 usual_up() { return rotation(Vec3::UnitX(), radians(30)) * -Vec3::UnitY(); }

// Directions here are of unit length, in the world.

/// The normal of the table once the object, put on one with the normal `up`, has settled.
Vec3 settled_up(const Object& object, const Quat& orientation, const Vec3& up);
/// The normals of the tables that the object could stand on, the nearest to `guess` first.
std::vector<Vec3> resting_ups(const Object& object, const Quat& orientation, const Vec3& guess);

/// Turns the world so that `up` is z, with the origin under the first frame that is not lost, and
/// z = 0 under the object there.
/// Returns the old world's pose in the new.
Pose level(Motion& motion, const Vec3& up, const Object* object);

/// Raises a hand that is under the table, smoothly, with the object that it holds if
/// `with_object`. Returns the most that it was raised, m.
float lift_out_of_table(Motion& motion, float table_z, bool with_object);

}  // namespace deft::capture
