#pragma once

#include <deft/env.hpp>
#include <deft/services/footing.hpp>
#include <optional>

#include "track.hpp"

namespace deft::tracking {

/// One demo, ready to train on.
struct Clip {
  std::string name;
  Scene scene;
  Anatomy anatomy;
  std::vector<Track> tracks{};  ///< Its spatial augmentations.
  /// In the object's frame, if turning it about this makes no difference.
  std::optional<Vec3> symmetry_axis{};
  /// Maps the cube of side 2 onto the offsets that keep the centre of mass well inside the object.
  Mat3 center_spread = Mat3::Zero();
  Footing footing{};                ///< In the pose that the object starts in.
  std::vector<float> shape_code{};  ///< The distance from each of 128 fixed points to the object.

  /// Between two orientations of the object, ignoring its symmetry.
  [[nodiscard]] float angle(const Quat& one, const Quat& other) const;
  /// An offset of the centre of mass with which the object still stands as the demo shows it.
  [[nodiscard]] Vec3 draw_center_offset(Random& random) const;
};

/// Throws InputError if a task cannot use the demo.
using DemoCheck = void (*)(const Demo& demo);

/// Loads and retargets the demos of the option "demos". Training and evaluation get different
/// augmentations.
std::vector<Clip> prepare_clips(const Env::Context& context, DemoCheck check, bool with_keypoints);

}  // namespace deft::tracking
