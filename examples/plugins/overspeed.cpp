// A reward term: by how much the joints pass a speed limit.
#include <deft/reward.hpp>

namespace {

class Overspeed : public deft::Reward {
 public:
  explicit Overspeed(const Context& context)
      : limit_(context.options.number("limit", 2, deft::non_negative)) {}

  float operator()(const deft::Transition& transition) const override {
    float excess = 0;
    for (const float speed : transition.state.joint_velocities)
      excess += std::max(0.F, std::abs(speed) - limit_);
    return excess;
  }

 private:
  float limit_;  // rad/s
};

}  // namespace

DEFT_REWARD(overspeed, Overspeed);
