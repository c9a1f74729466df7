// Dex-X's robot: a Sharpa Wave hand on a Franka FR3, with gravity compensated.
#include <deft/plugin.hpp>

#include "parts.hpp"

namespace deft::fr3_sharpa {
namespace {

template <bool Left>
class Fr3Sharpa : public Robot {
 public:
  Fr3Sharpa() : Robot(make_arm()) {
    name = Left ? "fr3_sharpa_left" : "fr3_sharpa";
    feels_gravity = false;
    attach(make_hand(Left), link("fr3_link7"), {{0, 0, 0.142F}, about_z(Left ? -45 : 135)});
    self_collisions = find_self_collisions(*this);
    // Dex-X leaves out the pairs that would keep the hand from closing. The others on its list are
    // neighbours, which never collide here.
    std::erase(self_collisions, std::array{link("hand_C_MC"), link("pinky_PP")});
  }
};

}  // namespace
}  // namespace deft::fr3_sharpa

DEFT_ROBOT(fr3_sharpa, deft::fr3_sharpa::Fr3Sharpa<false>);
DEFT_ROBOT(fr3_sharpa_left, deft::fr3_sharpa::Fr3Sharpa<true>);
