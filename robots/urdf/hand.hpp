// Finds a hand in a tree of links. Whatever the description leaves out is drafted and added to it.
#pragma once

#include "model.hpp"

namespace deft::urdf_robot {

/// The description's "palm": the link where the fingers part. -1 for a robot with no fingers.
int read_palm(const Model& model, const Options& description);

/// Reads "fingers", "tips", "wrist" and "left", and adds a link at each tip. Needs the shapes.
void add_hand(Model& model, int palm, Options description);

}  // namespace deft::urdf_robot
