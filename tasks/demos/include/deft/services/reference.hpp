// A demo as a robot would perform it.
#pragma once

#include <deft/random.hpp>
#include <deft/services/demo.hpp>
#include <map>

namespace deft {

/// Dex-X's cell: the arm stands on a table. The scene's objects are the table, the one that is
/// handled, and the demo's fixtures.
namespace workcell {

inline constexpr float table_height = 0.415F;
inline constexpr int table = 0;
inline constexpr int object = 1;
inline constexpr int first_fixture = 2;
inline Vec3 arm_base() { return {-0.1F, 0, table_height}; }

Scene make_scene(Robot robot, Object held, const std::vector<Object>& fixtures = {});
/// Aims the scene's viewpoint at a path of the object and the hand.
void frame_view(Scene& scene, const Matrix& joints, const std::vector<Pose>& object_path);

/// The named robot. A hand that has no arm is put on the FR3's flange.
Robot robot_on_arm(const Catalog& catalog, const std::string& name);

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

/// Makes each robot once. The name "auto" stands for the FR3 and Sharpa of a demo's side, or both.
class Robots {
 public:
  Robots(const Catalog& catalog, std::string name) : catalog_(catalog), name_(std::move(name)) {}
  /// As `load_demos`, but a demo of the other hand is mirrored. One that the robot cannot follow,
  /// or for which `check` throws, is refused before any mesh is prepared.
  std::vector<Demo> load_demos(const std::vector<Path>& files, const Progress& progress = {},
                               const std::function<void(const Demo&)>& check = {});
  /// Throws InputError if the robot cannot follow the demo.
  const Robot& for_demo(const Demo& demo);

 private:
  const Robot& make(const Demo& demo);

  const Catalog& catalog_;
  std::string name_;
  std::map<std::string, Robot> made_;
};

}  // namespace workcell

/// A path for the robot and the object in a workcell, at demo_rate.
struct Reference {
  struct Quality {
    float fingertip_error = 0;  ///< Mean distance to the human's, m.
    float wrist_error = 0;      ///< Likewise.
    float penetration = 0;      ///< The deepest of the robot into the object or table, m.
    float slowdown = 1;         ///< Duration over the demo's.
  };

  Matrix joints;  ///< A row per frame.
  std::vector<Pose> object;
  /// A column for each of the demo's hands: 0 while it leaves the object alone, 1 while it holds
  /// it.
  Matrix holding;
  std::vector<Pose> fixtures;
  Quality quality;

  [[nodiscard]] int frames() const { return static_cast<int>(object.size()); }
};

class Retargeter {
 public:
  /// A workcell. docs/demos.md describes the option "grasp".
  using Context = SceneContext;
  static constexpr std::string_view kind = "retargeter";

  virtual ~Retargeter() = default;
  /// Throws InputError if the robot cannot follow the demo.
  [[nodiscard]] virtual Reference retarget(const Demo& demo) const = 0;
  /// The same motion, shifted and turned on the table at random. Placements that the arm cannot
  /// reach are drawn again; if none is found, throws InputError.
  [[nodiscard]] virtual Reference augment(const Reference& reference, Random& random) const = 0;
};

}  // namespace deft

#define DEFT_RETARGETER(name, Class) DEFT_EXPORT(retargeter, Retargeter, name, Class)
