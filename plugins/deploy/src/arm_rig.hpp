#pragma once

#include <deft/error.hpp>
#include <deft/services/reference.hpp>
#include <deft/services/safety.hpp>

namespace deft {

/// A robot to calibrate, and its arm's actuators: one for each column of a sweep or a log.
struct ArmRig {
  ArmRig(const Catalog& catalog, const std::string& name)
      : robot(workcell::robot_on_arm(catalog, name)) {
    const std::vector<bool> in_arm = arm_joints(robot);
    for (int index = 0; index < std::ssize(robot.actuators); ++index) {
      if (in_arm[robot.actuators[index].joint]) servos.push_back(index);
    }
    if (servos.empty()) throw InputError("robot '" + name + "' has no arm");
  }
  [[nodiscard]] const Actuator& servo(int column) const { return robot.actuators[servos[column]]; }
  [[nodiscard]] const Joint& joint(int column) const { return robot.joints[servo(column).joint]; }
  [[nodiscard]] int size() const { return static_cast<int>(servos.size()); }

  Robot robot;
  std::vector<int> servos;
};

}  // namespace deft
