#include <deft/services/stand_in.hpp>
#include <deft/services/student_benchmark.hpp>

namespace deft {
namespace {

class Timings {
 public:
  template <class Work>
  void time(Work work) {
    const Stopwatch clock;
    work();
    microseconds_.push_back(1e6 * clock.seconds());
  }

  [[nodiscard]] Json summary() {
    std::ranges::sort(microseconds_);
    const std::size_t count = microseconds_.size();
    return {{"median_us", microseconds_[count / 2]}, {"p99_us", microseconds_[count * 99 / 100]}};
  }

 private:
  std::vector<double> microseconds_;
};

}  // namespace

Json benchmark_student(const Catalog& catalog, const std::string& policy,
                       const ControllerSettings& settings, double seconds) {
  Controller controller(catalog, policy, settings);
  Timings steps;
  std::vector<State> states;
  double now = 0;  // Each stand-in's clock starts at zero, and the controller's must go on.
  for (const Stopwatch clock; states.empty() || clock.seconds() < seconds; controller.reset()) {
    StandIn robot(catalog, controller, "simd");
    // The ramp does not look, so one image serves all of it.
    RobotReport report = robot.report();
    for (Controller::Command command; command.phase != Controller::Phase::finished;) {
      if (command.phase == Controller::Phase::ready) {
        robot.lay_table();
        controller.start();
      }
      now += controller.scene().control_period;
      const auto step = [&] {
        report.joints_time = report.forces_time = report.depth_time = now;
        command = controller.step(report, now);
      };
      if (command.phase >= Controller::Phase::ready) {
        report = robot.report();
        steps.time(step);
        states.push_back(robot.state());
      } else {
        step();
      }
      if (command.hold != Controller::Hold::none)
        throw std::runtime_error("the controller is holding still: " + std::string(command.cause));
      robot.drive(command.targets);
    }
  }

  Json result = {{"steps", states.size()}, {"controller_step", steps.summary()}};
  for (const auto& [name, options] : {std::pair{"own_sensor", controller.camera_options()},
                                      {"cloud_of_1055", Options()},
                                      {"whole_image", Options(Json{{"output", "image"}})}}) {
    MountedSensor sensor(catalog, "depth_point_cloud", {controller.scene(), options});
    Random random;
    sensor.reset(states.front(), random);
    Timings readings;
    for (const State& state : states) readings.time([&] { sensor.update(state, random); });
    result[name] = readings.summary();
  }
  return result;
}

}  // namespace deft
