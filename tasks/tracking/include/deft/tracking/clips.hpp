#pragma once

#include <deft/env.hpp>
#include <deft/services/footing.hpp>
#include <deft/tracking/track.hpp>
#include <optional>

namespace deft::tracking {

/// One spatial augmentation of a demo.
struct Take {
  std::vector<Track> tracks;  ///< One for each hand.
  std::vector<Pose> fixtures;
};

/// One demo, ready to train on.
struct Clip {
  std::string name;
  Demo demo;
  Scene scene;
  std::vector<Anatomy> limbs{};  ///< In the order of the demo's hands.
  std::vector<Take> takes{};
  int aloft = 0;  ///< The first frame in which the reference would pass the Grasp stage.
  float max_misplacement = 0;  ///< Of the object on the table, per axis, m.
  Bounds masses{};             ///< From which an episode draws the object's, kg.
  float slowdown = 1;          ///< The reference's duration over the demo's.

  /// In the object's frame, if turning it about this makes no difference.
  std::optional<Vec3> symmetry_axis{};
  /// Maps the cube of side 2 onto the offsets that keep the centre of mass well inside the object.
  Mat3 center_spread = Mat3::Zero();
  Footing footing{};                ///< In the pose that the object starts in.
  std::vector<float> shape_code{};  ///< The distance from each of 128 fixed points to the object.

  [[nodiscard]] const Object& object() const { return scene.objects[workcell::object]; }
  /// The first hand's, for what all takes share.
  [[nodiscard]] const Track& track() const { return takes.front().tracks.front(); }
  /// Throws InputError that names the demo's file.
  [[noreturn]] void refuse(const std::string& cause) const;
  /// Its place among the demo's fixtures. Refuses a demo that has none of this name.
  [[nodiscard]] int fixture(const std::string& wanted) const;
  /// Between two orientations of the object, ignoring its symmetry.
  [[nodiscard]] float angle(const Quat& one, const Quat& other) const;
  /// An offset of the centre of mass with which the object still stands as the demo shows it.
  [[nodiscard]] Vec3 draw_center_offset(Random& random) const;
};

struct Preparation {
  std::string task{};  ///< Its shipped demos are the default.
  int hands = 1;
  std::string grasp = "calm";  ///< The retargeter's option.
  bool with_keypoints = false;
};

/// Loads and retargets the demos of the option "demos". Each seed gets other augmentations, and
/// evaluation never gets those of training.
std::vector<Clip> prepare_clips(const Env::Context& context, const Preparation& preparation);

}  // namespace deft::tracking
