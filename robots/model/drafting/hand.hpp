// Finds a hand in a tree of links. Whatever the description leaves out is drafted and added to it.
#pragma once

#include "model.hpp"

namespace deft::urdf_robot {

/// Reads "palm", "fingers", "tips", "wrist" and "left", adds a link at each tip, and straightens
/// the open pose's fingers. A robot with no palm gets no hand.
void add_hand(Model& model, Options description);

/// A chain of moving links that may be a finger.
struct Digit {
  std::vector<int> chain;  ///< From its base outwards.
  Vec3 tip;                ///< In the last link's frame.

  [[nodiscard]] int pad() const { return chain.back(); }
};

/// From below `above` down to `last`, with its tip near the far end of that link's envelope.
Digit digit_of(const Model& model, int above, int last);

/// The robot in one pose, seen from one of its links.
class Posture {
 public:
  Posture(const Model& model, const std::vector<float>& joints, int from);

  [[nodiscard]] const Vec3& at(int link) const { return poses_[link].position; }
  /// Of the joint that moves the link.
  [[nodiscard]] Vec3 axis(int link) const;
  [[nodiscard]] Vec3 base(const Digit& digit) const;
  [[nodiscard]] Vec3 tip(const Digit& digit) const { return poses_[digit.pad()] * digit.tip; }

 private:
  const Model& model_;
  std::vector<Pose> poses_;
};

/// The last moving link of each finger, at most five. A linkage's struts and gears are left out.
std::vector<int> find_pads(const Model& model);

/// The thumb first, and then the others from the index finger on.
std::vector<Digit> in_finger_order(const Model& model, int palm, std::vector<Digit> digits);

/// What a hand's geometry says, wherever its joints have their zeros. In the palm's frame.
struct Layout {
  std::vector<float> straight;      ///< The joints, with each finger as straight as it goes.
  bool gripper = false;             ///< Its thumb is only another jaw, across from the fingers.
  Vec3 wrist;                       ///< Where a person's would be, if the fingertips were theirs.
  Vec3 tips, forward, out_of_palm;  ///< `tips` is their mean, without the thumb.
};

Layout layout_of(const Model& model, int palm, const std::vector<Digit>& digits);

/// Whether it is a left hand; empty if it is as much one as the other.
std::optional<bool> is_left(const Model& model, int palm, const std::vector<Digit>& digits,
                            const Layout& layout, const Pose& wrist);

/// Whether the name has the word, in any case.
bool mentions(const std::string& name, const char* word);

}  // namespace deft::urdf_robot
