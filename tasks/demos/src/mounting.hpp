// Putting a hand on an arm.
#pragma once

#include <deft/robot.hpp>
#include <optional>

namespace deft::workcell {

/// With fewer, the hand could not take every pose.
inline constexpr std::size_t least_arm_joints = 6;

/// Whether it has one hand or more, each on an arm of its own.
bool has_arm(const Robot& robot);
/// Why no demo can be followed with the robot's arms and hands; empty if one can.
std::string flaw_in_limbs(const Robot& robot);

/// The hand alone, taken off its arm if it has one.
Robot hand_of(const Robot& robot);

/// Moves the robot's origin to the link that it stands on, wherever a `world` link had put that.
/// Returns how far the link reaches below its own origin, m.
float stand_on_base_link(Robot& robot);

/// The link at the end of the longest chain of joints, short of any gripper.
int find_flange(const Robot& arm);

/// An arm that ends at its flange: it has lost its gripper, and any other branch that moves.
class BareArm {
 public:
  BareArm(const Robot& arm, int flange);

  [[nodiscard]] const Robot& robot() const { return robot_; }
  /// The pose of the hand's root, in the flange's frame, that puts its heel on the flange's face
  /// and points its fingers out of that, after some quarter turns about their direction.
  [[nodiscard]] Pose draft_mount(const Robot& hand, int quarter_turns) const;
  /// Names that the two share get the prefix "hand_" in the hand.
  [[nodiscard]] Robot with(Robot hand, const Pose& mount) const;

 private:
  Robot robot_;
  int flange_;
};

}  // namespace deft::workcell
