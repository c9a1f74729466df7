#include "input_paths.hpp"

#include <deft/env.hpp>
#include <deft/error.hpp>
#include <nlohmann/json.hpp>

#include "option_keys.hpp"
#include "student_tasks.hpp"

namespace deft {
namespace {

bool is_present(const Path& path) {
  std::error_code absent;
  return std::filesystem::exists(path, absent);
}

/// The demo or the policy that deft ships under a name; empty if there is none.
Path shipped_input(const Catalog& catalog, InputKind kind, const std::string& name) {
  for (const std::string& task : catalog.names(Env::kind)) {
    const Path data = catalog.data_directory(Env::kind, task);
    if (kind == InputKind::teacher && task == name) return data / "policy.safetensors";
    if (kind == InputKind::demo && is_present(data / "demos" / name)) return data / "demos" / name;
  }
  return {};
}

}  // namespace

std::string anchored(const Catalog& catalog, InputKind kind, const std::string& name,
                     const Path& folder) {
  const Path beside = std::filesystem::absolute(folder / name);
  if (kind == InputKind::robot || name.find('/') != std::string::npos || is_present(beside))
    return beside;
  if (!is_present(name)) return name;
  const Path shipped = shipped_input(catalog, kind, name);
  return shipped.empty() ? beside : shipped;
}

void rename_inputs(
    Json& options,
    const std::function<std::vector<std::string>(InputKind, const std::string&)>& rename) {
  // Values of the wrong type are left for their readers to refuse.
  const auto rename_list = [&](InputKind kind, Json& section, const char* key) {
    const auto list = section.find(key);
    if (list == section.end() || !list->is_array() ||
        !std::all_of(list->begin(), list->end(), std::mem_fn(&Json::is_string)))
      return;
    Json renamed = Json::array();
    for (const Json& name : *list) {
      for (const std::string& each : rename(kind, name)) renamed.push_back(each);
    }
    *list = renamed;
  };
  for (Json* own : option_trees(options)) {
    rename_list(InputKind::demo, *own, "demos");
    if (const Json robot = option_at(*own, "robot"); robot.is_string() && names_robot_file(robot))
      (*own)["robot"] = rename(InputKind::robot, robot).at(0);
  }
  if (options.contains("dagger")) rename_list(InputKind::teacher, options["dagger"], "teachers");
}

void anchor_inputs(const Catalog& catalog, Json& options, const Path& folder) {
  rename_inputs(options, [&](InputKind kind, const std::string& name) {
    return std::vector{anchored(catalog, kind, name, folder)};
  });
}

}  // namespace deft
