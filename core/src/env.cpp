#include <algorithm>
#include <deft/env.hpp>
#include <deft/error.hpp>
#include <nlohmann/json.hpp>

namespace deft {

void Env::act(std::span<const float> action, const State& /*state*/, std::span<float> targets) {
  const std::vector<Actuator>& actuators = scene().robot.actuators;
  if (action.size() < targets.size())
    throw InputError("a task with fewer actions than actuators needs an `act` of its own");
  for (std::size_t i = 0; i < targets.size(); ++i) {
    targets[i] = actuators[i].from_unit(std::clamp(action[i], -1.F, 1.F));
  }
}

void Env::describe_actions(Json& description) const {
  description["meaning"] =
      "clamped to [-1, 1], which spans each joint's target from lower to upper";
  for (const Actuator& actuator : scene().robot.actuators) {
    description["lower"].push_back(actuator.lower);
    description["upper"].push_back(actuator.upper);
  }
}

}  // namespace deft
