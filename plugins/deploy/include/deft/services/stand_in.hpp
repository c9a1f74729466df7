#pragma once

#include <deft/physics.hpp>
#include <deft/sensor.hpp>
#include <deft/services/controller.hpp>

namespace deft {

/// A simulated robot, with its camera and pads, for trying a program out before the real one.
class StandIn {
 public:
  /// It starts at its rest pose, with the object and the fixtures out of its way.
  StandIn(const Catalog& catalog, const Controller& controller,
          const std::string& physics = "bullet");

  /// Puts the object and the fixtures where the demo needs them.
  void lay_table();
  /// Valid until the next call.
  RobotReport report();
  /// Runs the servos for one control period.
  void drive(std::span<const float> targets);

  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] const State& state() const { return state_; }

 private:
  Scene scene_;
  State state_;
  std::vector<BodyState> places_;
  std::shared_ptr<Physics> physics_;
  MountedSensor camera_, pads_;
  Random random_;
  double time_ = 0;
};

}  // namespace deft
