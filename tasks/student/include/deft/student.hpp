// What a task offers so that a student can be distilled for it, and run on a robot. Given the
// option "student", its actor sees only what a robot can sense, and its privileged fields are two
// groups.
#pragma once

#include <deft/state.hpp>
#include <span>
#include <string_view>

namespace deft {

/// All that the teacher sees.
inline constexpr std::string_view teacher_group = "teacher.";
/// The right values of the actions that a student has after its teacher's.
inline constexpr std::string_view label_group = "label.";

/// What a real robot senses besides its joints. What a student does not use may be empty.
struct Readings {
  std::span<const float> depth{};  ///< An image of the task's DepthCamera.
  /// In newtons, thumb first: a magnitude for each pad, or three components in its frame.
  std::span<const float> fingertip_forces{};
};

/// A second base of an Env that, with the option "deployed", observes a real robot's sensors.
class Deployable {
 public:
  virtual ~Deployable() = default;
  /// Takes the readings that the next observation is made from. Returns false if they are unusable,
  /// and throws InputError if their sizes are wrong.
  virtual bool sense(const State& state, const Readings& readings) = 0;
};

}  // namespace deft
