#pragma once

#include <deft/services/reference.hpp>

#include "carry.hpp"
#include "hand_fit.hpp"

namespace deft::retargeting {

/// One limb following one human hand. It reads and writes its own columns of a reference's joints.
class Follower {
 public:
  Follower(const Scene& whole, const workcell::Limb& limb);
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;

  [[nodiscard]] const Arm& arm() const { return arm_; }
  [[nodiscard]] bool left() const { return scene_.robot.hands[0].left; }

  /// Solves frame by frame, outward from the lift, and returns the mean errors.
  Reference::Quality follow(std::vector<HandFit::Goal> goals, const Carry& carry, bool steady_wrist,
                            Reference& reference) const;
  /// Takes the limb out of the object, the fixtures and the table, and returns the deepest overlap
  /// that is left.
  float clear(Reference& reference) const;
  /// Moves the wrist's whole path by `change`, and returns the mean miss, m; unlimited if the arm
  /// would hit the table.
  float move(const Pose& change, Reference& reference) const;

 private:
  [[nodiscard]] auto joints(Reference& reference, int frame) const {
    return reference.joints.row(frame).segment(first_joint_, std::ssize(scene_.robot.joints));
  }

  Scene scene_;
  int first_joint_;
  Arm arm_;
  HandFit fit_;
};

}  // namespace deft::retargeting
