#include <algorithm>
#include <deft/env.hpp>

namespace deft {

void Env::act(std::span<const float> action, const State& /*state*/, std::span<float> targets) {
  const std::vector<Actuator>& actuators = scene().robot.actuators;
  for (std::size_t i = 0; i < targets.size(); ++i) {
    targets[i] = actuators[i].from_unit(std::clamp(action[i], -1.F, 1.F));
  }
}

}  // namespace deft
