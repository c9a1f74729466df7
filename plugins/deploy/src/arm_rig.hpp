#pragma once

#include <deft/error.hpp>
#include <deft/services/safety.hpp>
#include <deft/services/workcell.hpp>

namespace deft {

/// A robot to calibrate, and its arm's actuators: one for each column of a sweep or a log.
struct ArmRig {
  ArmRig(const Catalog& catalog, const std::string& name,
         const std::vector<std::string>& settings) {
    Options options;
    options.set(settings);
    const Workcell cell = make_workcell(catalog, name, options);
    options.reject_unknown();
    robot = cell.robot;
    table_height = cell.table_height;
    const std::vector<bool> in_arm = arm_joints(robot);
    for (int index = 0; index < std::ssize(robot.actuators); ++index) {
      if (in_arm[robot.actuators[index].joint]) servos.push_back(index);
    }
    if (servos.empty()) throw InputError("robot '" + name + "' has no arm");
  }
  [[nodiscard]] const Actuator& servo(int column) const { return robot.actuators[servos[column]]; }
  [[nodiscard]] const Joint& joint(int column) const { return robot.joints[servo(column).joint]; }
  [[nodiscard]] int size() const { return static_cast<int>(servos.size()); }

  Robot robot;  ///< In its workcell.
  float table_height = 0;
  std::vector<int> servos;
};

}  // namespace deft
