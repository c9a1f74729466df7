#pragma once

#include "demo_steps.hpp"

namespace deft::demo {

using Tips = std::array<Vec3, human_fingers>;

/// A human hand skeleton in a script's grasp. Its frame is the object's at the time of the grasp.
class Grasp {
 public:
  Grasp(const Entry& entry, bool left);

  [[nodiscard]] const Tips& tips() const { return tips_; }
  /// A list of five fingertips. Throws for one that its finger cannot reach.
  [[nodiscard]] Tips read_tips(const Entry& list) const;
  /// Throws if a finger cannot reach `tip`, which `source` asks for.
  void check_tip(int finger, const Vec3& tip, const Entry& source) const;
  /// The hand when the grasp's frame is at `frame`. `open` runs from 0, on `tips`, to 1.
  [[nodiscard]] HandPoints hand(const Pose& frame, const Tips& tips, float open) const;

 private:
  /// In the frame of a right hand's wrist.
  [[nodiscard]] Vec3 local(const Vec3& point) const {
    return mirror_.cwiseProduct(wrist_.to_local(point));
  }

  Vec3 mirror_;
  Pose wrist_;
  Tips tips_;
  float opening_;  // How far the open hand's tips stand back from their places, m.
};

}  // namespace deft::demo
