#include "common.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/services/described_robot.hpp>
#include <deft/threads.hpp>
#include <optional>

namespace deft::cli {
namespace {

/// A path as options can hold it. Any other name is left as it is.
std::string whole_path(const std::string& name) {
  std::string path =
      std::filesystem::exists(name) ? std::filesystem::canonical(name).string() : name;
  try {
    std::ignore = Json(path).dump();
  } catch (const Json::type_error&) {
    throw InputError(path + ": this path is not UTF-8 text; rename the file or folder");
  }
  return path;
}

}  // namespace

CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& description,
                      std::function<Json(const Invocation&)> run,
                      std::string (*format)(const Json&)) {
  const auto common = std::make_shared<Common>();
  CLI::App& command = *parent.add_subcommand(name, description);
  CLI::App& group = *command.add_option_group("Common");
  const CLI::Option* seed =
      group.add_option("--seed", common->seed, "Seed of all random draws (default: 0)")
          ->check(CLI::NonNegativeNumber.description(""));
  group.add_option("--threads", common->threads, "Threads to use (default: one per core)")
      ->check(CLI::Range(1, 4096));
  group.add_option("--set", common->settings, "Change an option; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  group.add_option("--plugin-path", common->plugin_path, "Also look for plugins in this folder")
      ->type_name("DIR")
      ->allow_extra_args(false);
  group.add_flag("--json", common->json, "Print one JSON object on stdout, and nothing else");
  command.callback([common, seed, format, run = std::move(run)] {
    common->seed_given = seed->count() > 0;
    std::optional<ThreadLimit> limit;
    if (common->threads > 0) limit.emplace(common->threads);
    const Catalog catalog(common->plugin_path);
    const Json result = run({*common, catalog, Progress::to_stderr()});
    if (result.is_null()) return;
    fmt::print("{}", common->json
                         ? result.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"
                         : format(result));
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the result");
    if (!result.value("passed", true)) throw std::runtime_error("a check failed");
  });
  return command;
}

void reject_settings(const std::vector<std::string>& settings) {
  Options none;
  none.set(settings);
  none.reject_unknown();
}

void TaskFlags::add_demo(CLI::App& command) {
  command
      .add_option("--demo", demos_,
                  "Demos to use: folders, a folder of them, or shipped ones by name")
      ->type_name("PATH");
}

void TaskFlags::add_robot(CLI::App& command) {
  command.add_option("--robot", robot_,
                     "Robot to use in place of the task's own: a name, a .urdf or its .json");
}

void TaskFlags::add_condition(CLI::App& command) {
  command.add_option("--condition", condition_, "nominal (default), robust or adverse");
}

std::vector<std::string> TaskFlags::settings(const Common& common) const {
  std::vector<std::string> all;
  if (!robot_.empty())
    all.push_back("robot=" + (names_robot_file(robot_) ? whole_path(robot_) : robot_));
  if (!condition_.empty()) all.push_back("condition=" + condition_);
  if (!demos_.empty()) {
    Json demos = Json::array();
    for (const std::string& demo : demos_) demos.push_back(whole_path(demo));
    all.push_back("demos=" + demos.dump());
  }
  all.insert(all.end(), common.settings.begin(), common.settings.end());
  return all;
}

}  // namespace deft::cli
