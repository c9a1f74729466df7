// A demo as a robot would perform it.
#pragma once

#include <deft/random.hpp>
#include <deft/services/workcell.hpp>

namespace deft {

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
  /// A scene of `workcell::make_scene`. docs/demos.md describes the option "grasp".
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
