#pragma once

#include <deft/services/controller.hpp>

#include "support/support.hpp"

namespace deft::test {

using Phase = Controller::Phase;
using Hold = Controller::Hold;

inline constexpr int fr3_joints = 7;

inline std::vector<float> copy_of(std::span<const float> values) {
  return {values.begin(), values.end()};
}

/// A robot whose joints are wherever they were last told to be, facing a wall.
struct IdealRobot {
  explicit IdealRobot(const Robot& robot) : speeds(robot.joints.size()) {
    for (const Joint& joint : robot.joints) positions.push_back(joint.rest);
  }
  [[nodiscard]] RobotReport report() const {
    return {positions, speeds, {depth, forces}, now, now, now};
  }
  Controller::Command obey(Controller& controller) {
    now += controller.scene().control_period;
    const Controller::Command command = controller.step(report(), now);
    positions = copy_of(command.targets);
    return command;
  }
  void get_ready(Controller& controller) {
    for (Controller::Command command; command.phase != Phase::ready;) {
      command = obey(controller);
      if (command.hold != Hold::none) FAIL(command.cause);
    }
  }
  void prepare(Controller& controller) {
    get_ready(controller);
    controller.start();
  }

  std::vector<float> positions, speeds;
  std::vector<float> forces = std::vector<float>(5);
  std::vector<float> depth = std::vector<float>(320L * 240, 3);
  double now = 100;
};

/// The FR3's top speed towards an end of a joint's range, by libfranka's rate_limiting.h.
inline double fr3_top_speed(int joint, double position, bool upwards) {
  constexpr std::array top{2.62, 2.62, 2.62, 2.62, 5.26, 4.18, 5.26};
  constexpr std::array offset{0.3, 0.2, 0.2, 0.3, 0.35, 0.35, 0.35};
  constexpr std::array slope{12., 5.17, 7., 8., 34., 11., 34.};
  constexpr std::array upper{2.7501, 1.7918, 2.9065, -0.1458, 2.8101, 4.5205, 3.0196};
  constexpr std::array lower{-2.7501, -1.7918, -2.9065, -3.0481, -2.8101, 0.54092, -3.0196};
  const double room = upwards ? upper[joint] - position : position - lower[joint];
  return std::clamp(std::sqrt(std::max(0., slope[joint] * room)) - offset[joint], 0., top[joint]);
}

}  // namespace deft::test
