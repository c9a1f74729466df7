// Putting a motion on the table.
#pragma once

#include "refine.hpp"

namespace deft::capture {

/// The normal of the face, among those that the object can stand on, that is nearest to `guess`.
/// Both point up, in the world.
Vec3 resting_up(const Object& object, const Quat& orientation, const Vec3& guess);

/// Turns the world so that `up` is z, with the origin under the first frame that is not lost, and
/// z = 0 under the object there.
/// Returns the old world's pose in the new.
Pose level(Motion& motion, const Vec3& up, const Object* object);

/// Raises a hand that is under the table, smoothly, with the object that it holds if
/// `with_object`. Returns the most that it was raised, m.
float lift_out_of_table(Motion& motion, float table_z, bool with_object);

}  // namespace deft::capture
