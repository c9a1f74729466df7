// A demo as a robot would perform it.
#pragma once

#include <deft/random.hpp>
#include <deft/services/demo.hpp>
#include <map>

namespace deft {

/// Dex-X's cell: the arm stands on a table, and the scene's objects are the table and one more.
namespace workcell {

inline constexpr float table_height = 0.415F;
inline constexpr int table = 0;
inline constexpr int object = 1;
inline Vec3 arm_base() { return {-0.1F, 0, table_height}; }

Scene make_scene(Robot robot, Object held);
/// Aims the scene's viewpoint at a path of the object and the hand.
void frame_view(Scene& scene, const Matrix& joints, const std::vector<Pose>& object_path);

/// Makes each robot once. The name "auto" stands for the FR3 and Sharpa of a demo's side.
class Robots {
 public:
  Robots(const Catalog& catalog, std::string name) : catalog_(catalog), name_(std::move(name)) {}
  /// Throws InputError if the robot cannot follow the demo.
  const Robot& for_demo(const Demo& demo);

 private:
  const Catalog& catalog_;
  std::string name_;
  std::map<std::string, std::shared_ptr<Robot>> made_;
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
  std::vector<float> holding;  ///< 0 while the object is left alone, 1 while it is carried.
  Quality quality;

  [[nodiscard]] int frames() const { return static_cast<int>(object.size()); }
};

class Retargeter {
 public:
  using Context = SceneContext;  ///< A workcell.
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
