#include "smooth_grasp.hpp"

namespace deft::retargeting {
namespace {

constexpr int shortest_carry = 4 * static_cast<int>(demo_rate);
constexpr int widest_window = 12;     // Frames on either side.
constexpr float fastest_turn = 1.5F;  // Of the object within the hand, rad/s.

/// A triangular window about `index`, over the hand in the object's frame.
HandPoints mean_hand(const std::vector<DemoFrame>& frames, int index, int window) {
  HandPoints hand;
  hand.fill(Vec3::Zero());
  for (int offset = -window; offset <= window; ++offset) {
    const DemoFrame& other = frames[index + offset];
    const Pose onto = frames[index].object * other.object.inverse();
    const float weight =
        static_cast<float>(window + 1 - std::abs(offset)) / square(static_cast<float>(window + 1));
    for (std::size_t k = 0; k < hand.size(); ++k) hand[k] += weight * (onto * other.hand[k]);
  }
  return hand;
}

}  // namespace

std::vector<float> smooth_grasp(Demo& alone, const Carry& carry) {
  std::vector<float> durations(alone.frames.size() - 1);
  const std::vector<DemoFrame> rough = alone.frames;
  const auto wrist_on_object = [&](int index) {
    const DemoFrame& frame = alone.frames[index];
    return frame.object.orientation.conjugate() * wrist_frame(frame.hand, alone.left).orientation;
  };
  for (const Hold& hold : carry.holds) {
    const int last = std::min(hold.last, static_cast<int>(durations.size()));
    if (last - hold.first < shortest_carry) continue;
    for (int index = hold.first + 1; index <= last; ++index) {
      alone.frames[index].hand =
          mean_hand(rough, index, std::min({widest_window, index - hold.first, last - index}));
      durations[index - 1] =
          wrist_on_object(index).angularDistance(wrist_on_object(index - 1)) / fastest_turn;
    }
  }
  return durations;
}

}  // namespace deft::retargeting
