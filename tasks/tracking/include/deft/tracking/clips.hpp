#pragma once

#include <deft/env.hpp>
#include <deft/services/support_polygon.hpp>
#include <deft/tracking/track.hpp>
#include <optional>

namespace deft::tracking {

/// One spatial augmentation of a demo.
struct Augmentation {
  std::vector<Track> tracks;  ///< One for each hand.
  std::vector<Pose> fixtures;
  /// For each tracked body, a pose per frame. It stays at the last.
  std::vector<std::vector<Pose>> paths{};
};

/// A body whose path is judged.
struct TrackedBody {
  std::string name;
  int object = 0;  ///< Its place among the scene's objects.
  /// In its own frame, if turning it about this makes no difference.
  std::optional<Vec3> symmetry_axis{};

  /// Between two of its orientations, ignoring its symmetry.
  [[nodiscard]] float angle(const Quat& one, const Quat& other) const;
};

/// What a task's demos do.
enum class Motion : unsigned char {
  any,  ///< Whatever the hands do. The Grasp stage is asked for only where they lift the object.
  pick_up,  ///< The first hand grasps the object and lifts it.
};

/// One demo, ready to train on.
struct Clip {
  std::string name;
  Demo demo;
  Scene scene;
  std::shared_ptr<const Workcell> cell{};
  Motion motion = Motion::any;
  std::vector<Anatomy> limbs{};       ///< In the order of the demo's hands.
  std::vector<TrackedBody> bodies{};  ///< The demo's object first.
  Reference reference{};  ///< As retargeted. Each episode follows one of its augmentations.
  std::vector<Augmentation> augmentations{};
  bool needs_grasp = true;  ///< Whether success needs the Grasp stage.
  /// The first frame in which the reference would pass the Grasp stage; or else its last.
  int lift_frame = 0;
  float max_misplacement = 0;  ///< Of the object on the table, per axis, m.
  Bounds masses{};             ///< From which an episode draws the object's, kg.

  /// Maps the cube of side 2 onto the offsets that keep the centre of mass well inside the object.
  Mat3 center_spread = Mat3::Zero();
  SupportPolygon support_polygon{};  ///< In the pose that the object stands in.
  std::vector<float> shape_code{};   ///< The distance from each of 128 fixed points to the object.

  [[nodiscard]] const Object& object() const { return scene.objects[workcell::object]; }
  [[nodiscard]] float table_height() const { return cell->table_height; }
  /// The first hand's, for what all augmentations share.
  [[nodiscard]] const Track& track() const { return augmentations.front().tracks.front(); }
  /// Throws InputError that names the demo's file.
  [[noreturn]] void refuse(const std::string& cause) const;
  /// Its place among the demo's fixtures. Refuses a demo that has none of this name.
  [[nodiscard]] int fixture(const std::string& wanted) const;
  /// An offset of the centre of mass with which the object still stands as the demo shows it.
  [[nodiscard]] Vec3 draw_center_offset(Random& random) const;
};

/// What a task asks of its demos, and how they are prepared.
struct TaskSpec {
  std::string task{};  ///< Its shipped demos are the default.
  Motion motion = Motion::any;
  int hands = 0;                ///< 1 or 2; or 0 for either, if all demos have as many.
  std::string grasp = "calm";   ///< The retargeter's option.
  bool with_keypoints = false;  ///< Whether tracks have them. TrackingEnv sets it as needed.
};

/// Loads and retargets the demos of the option "demos". Each seed gets other augmentations, and
/// evaluation never gets those of training.
std::vector<Clip> prepare_clips(const Env::Context& context, const TaskSpec& spec);

}  // namespace deft::tracking
