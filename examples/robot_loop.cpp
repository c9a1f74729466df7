// A robot's control loop, with Bullet standing in for the robot: robot_loop [STUDENT [DEMO]]
#include <fmt/format.h>

#include <cstdio>
#include <deft/services/reference.hpp>
#include <deft/services/stand_in.hpp>

int main(int argc, char** argv) {
  using Phase = deft::Controller::Phase;
  try {
    const deft::Catalog catalog;
    deft::Controller controller(catalog, argc > 1 ? argv[1] : "pick_up:student",
                                {.demo = argc > 2 ? argv[2] : ""});
    deft::StandIn robot(catalog, controller);  // Your drivers go in its place.

    for (Phase phase = Phase::homing; phase != Phase::finished;) {
      if (phase == Phase::ready) {
        robot.lay_table();  // As controller.start_state() has it.
        controller.start();
      }
      const deft::Controller::Command command = controller.step(robot.report(), robot.time());
      if (command.hold != deft::Controller::Hold::none)
        throw std::runtime_error("the controller is holding still: " + std::string(command.cause));
      robot.drive(command.targets);
      phase = command.phase;
    }

    const auto height = [](const deft::State& state) {
      return state.objects[deft::workcell::object].pose.position.z();
    };
    fmt::print("the object rose {:.3f} m\n",
               height(robot.state()) - height(controller.start_state()));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
