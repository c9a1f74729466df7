// new and check.
#include <deft/checks.hpp>
#include <deft/services/described_robot.hpp>
#include <deft/services/new_task.hpp>

#include "common.hpp"

namespace deft::cli {
namespace {

struct AuthorArguments {
  std::string name;
  std::string recipe = "fast";
  Path out;
  bool follow = false;
  TaskFlags flags;
};

}  // namespace

void add_new(CLI::App& app) {
  const auto given = std::make_shared<AuthorArguments>();
  CLI::App& command = add_command(
      *app.add_subcommand("new", "Start a project")->require_subcommand(1), "task",
      "Write a task, its recipe, its test and their CMake file", [given](const Invocation& call) {
        reject_settings(call.common.settings);
        const Path out = given->out.empty() ? Path(given->name) : given->out;
        const Json files =
            write_task_project(call.catalog, given->name, out,
                               given->follow ? TaskTemplate::follow : TaskTemplate::plain);
        call.progress.note((out / "README.md").string() + " says how to build and train it");
        return Json{{"task", given->name}, {"out", out.string()}, {"files", files}};
      });
  command.add_option("name", given->name, "In lower case, such as spin_ball")->required();
  command.add_option("--out", given->out, "A new folder (default: NAME)")->type_name("DIR");
  command.add_flag("--follow", given->follow,
                   "A task that follows demos, with its own success rule");
}

void add_check(CLI::App& app) {
  CLI::App& check = *app.add_subcommand("check", "Check a robot or a task")->require_subcommand(1);
  const auto given = std::make_shared<AuthorArguments>();
  CLI::App& robot = add_command(
      check, "robot", "Describe a robot and check that every backend holds it still",
      [given](const Invocation& call) {
        reject_settings(call.common.settings);
        return check_robot(call.catalog, given->name,
                           given->out.empty() && names_robot_file(given->name) ? "." : given->out);
      });
  robot.add_option("name", given->name, "The robot's name, a .urdf, or its .json description")
      ->required();
  robot
      .add_option("--out", given->out,
                  "Where a picture and a URDF's drafted description go (default for a file: here)")
      ->type_name("DIR");
  CLI::App& task = add_command(
      check, "task", "Check a task's shapes, values, seeding and resets on every backend",
      [given](const Invocation& call) {
        return check_task(Task::from_recipe(call.catalog, given->name, given->recipe,
                                            given->flags.settings(call.common)),
                          call.common.seed);
      });
  task.add_option("name", given->name, "The task's name")->required();
  task.add_option("--recipe", given->recipe, "fast (default), paper, or a JSON file");
  given->flags.add_robot(task);
  given->flags.add_demo(task);
}

}  // namespace deft::cli
