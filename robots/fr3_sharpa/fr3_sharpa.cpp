// Dex-X's robot: a Sharpa Wave hand on a Franka FR3, with gravity compensated.
#include <deft/plugin.hpp>

#include "parts.hpp"

namespace deft::fr3_sharpa {
namespace {

constexpr float flange_height = 0.142F;  // With the adapter, m.

template <bool Left>
class Fr3Sharpa : public Robot {
 public:
  Fr3Sharpa() : Robot(make_arm()) {
    name = Left ? "fr3_sharpa_left" : "fr3_sharpa";
    feels_gravity = false;
    attach(make_hand(Left), link("fr3_link7"), {{0, 0, flange_height}, about_z(Left ? -45 : 135)});
    self_collisions = find_self_collisions(*this);
    // Dex-X leaves out the pairs that would keep the hand from closing. The others on its list are
    // neighbours, which never collide here.
    std::erase(self_collisions, std::array{link("hand_C_MC"), link("pinky_PP")});
  }
};

/// The arm alone, for other hands. Its last link is the flange.
class Fr3 : public Robot {
 public:
  Fr3() : Robot(make_arm()) {
    name = "fr3";
    feels_gravity = false;
    add({"fr3_flange", link("fr3_link7"), {{0, 0, flange_height}, about_z(135)}});
    self_collisions = find_self_collisions(*this);
  }
};

/// The right robot and the left, side by side.
class Bimanual : public Robot {
 public:
  Bimanual() {
    constexpr float half_spacing = 0.35F;  // m
    name = "fr3_sharpa_bimanual";
    feels_gravity = false;
    attach(Fr3Sharpa<false>(), -1, {{0, -half_spacing, 0}}, "right_");
    attach(Fr3Sharpa<true>(), -1, {{0, half_spacing, 0}}, "left_");
    // Random poses seldom bring two hands together, so these pairs are listed and not searched for.
    const int left_base = link("left_fr3_link0");
    const int left_third = link("left_fr3_link3");
    for (int one = link("right_fr3_link3"); one < left_base; ++one) {
      for (int other = left_third; other < std::ssize(links); ++other) {
        if (!links[one].shapes.empty() && !links[other].shapes.empty())
          self_collisions.push_back({one, other});
      }
    }
  }
};

}  // namespace
}  // namespace deft::fr3_sharpa

DEFT_ROBOT(fr3, deft::fr3_sharpa::Fr3);
DEFT_ROBOT(fr3_sharpa, deft::fr3_sharpa::Fr3Sharpa<false>);
DEFT_ROBOT(fr3_sharpa_left, deft::fr3_sharpa::Fr3Sharpa<true>);
DEFT_ROBOT(fr3_sharpa_bimanual, deft::fr3_sharpa::Bimanual);
