// Where demos are performed: a robot, its table and its camera. docs/workcell.md has the options.
#pragma once

#include <deft/catalog.hpp>
#include <deft/services/demo.hpp>
#include <map>
#include <optional>

namespace deft {

/// Everything is in the world's frame. The defaults are Dex-X's.
struct Workcell {
  static constexpr float standard_table_height = 0.415F;  ///< m
  static constexpr float standard_work_distance = 0.55F;  ///< From the base, m.

  /// `standing` is put at the standard base.
  explicit Workcell(Robot standing = {});

  /// Gives a DepthCamera's options the pose and the crop that suit this workcell, wherever the user
  /// has not set them.
  void aim_camera(Options camera) const;
  /// On the table's top at `work_area`, with x away from the base and z up.
  [[nodiscard]] Pose work_frame() const;

  Robot robot;  ///< The arm with its hand, standing at `base`. Its joints have the rest pose.
  float table_height = standard_table_height;
  Pose base{{-0.1F, 0, standard_table_height}};
  Eigen::Vector2f work_area{0.45F, 0};  ///< x and y of the middle of where objects are put.
  std::optional<Pose> camera;           ///< If not given, it faces the arm across the work area.
};

/// The robot of that name in the workcell that the section "workcell" of `options` describes. What
/// that leaves out is drafted, and recorded in it. The name "auto" stands for the arm's own gripper
/// if it has one, and otherwise for `stock`. Throws InputError.
Workcell make_workcell(const Catalog& catalog, const std::string& robot, const Options& options,
                       const std::string& stock = "fr3_sharpa");

namespace workcell {

/// A scene's objects are the table, the one that is handled, and the demo's fixtures.
inline constexpr int table = 0;
inline constexpr int object = 1;
inline constexpr int first_fixture = 2;

/// The object rests in the middle of the work area.
Scene make_scene(const Workcell& cell, Object held, const std::vector<Object>& fixtures = {});
/// The height of the table's top in such a scene, m.
float table_top(const Scene& scene);
/// Where its robot stands; for two arms, midway between them.
Vec3 arm_base(const Scene& scene);
/// Aims the scene's viewpoint at a path of the object and the hand.
void frame_view(Scene& scene, const Matrix& joints, const std::vector<Pose>& object_path);

/// One arm with its hand, as a robot of its own, and where its parts start in the whole. Its robot
/// has an actuator for every joint, in order: a follower's only stands for its range and gains.
struct Limb {
  Robot robot;
  int first_link = 0;
  int first_joint = 0;
  int first_finger = 0;
  std::vector<int> servos{};  ///< Per joint, its actuator in the whole; -1 for a follower.
};

/// The robot's limbs, with that of the side asked for first.
std::vector<Limb> limbs_of(const Robot& robot, bool left_first);

/// Makes each workcell once. The robot "auto" stands for the Sharpa of a demo's side, or both.
class Workcells {
 public:
  /// Reads "robot" and "workcell".
  Workcells(const Catalog& catalog, const Options& options)
      : catalog_(catalog), options_(options), name_(options.text("robot", "auto")) {}
  Workcells(const Catalog& catalog, std::string robot, Options options = {})
      : catalog_(catalog), options_(std::move(options)), name_(std::move(robot)) {}
  /// As `load_demos`, but a demo of the other hand is mirrored. One that the robot cannot follow,
  /// or for which `check` throws, is refused before any mesh is prepared.
  std::vector<Demo> load_demos(const std::vector<Path>& files, const Progress& progress = {},
                               const std::function<void(const Demo&)>& check = {});
  /// Throws InputError if the robot cannot follow the demo.
  std::shared_ptr<const Workcell> for_demo(const Demo& demo);

 private:
  std::shared_ptr<const Workcell> make(const Demo& demo);

  const Catalog& catalog_;
  Options options_;
  std::string name_;
  std::map<std::string, std::shared_ptr<const Workcell>> made_;
};

}  // namespace workcell
}  // namespace deft
