#include "input_paths.hpp"

#include <deft/env.hpp>
#include <deft/error.hpp>
#include <deft/services/described_robot.hpp>
#include <deft/trained_policy.hpp>

#include "option_keys.hpp"
#include "run_inputs.hpp"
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
    if (kind == InputKind::teacher && task == name) return data / policy_file_name;
    if (kind == InputKind::demo && is_present(data / "demos" / name)) return data / "demos" / name;
  }
  return {};
}

std::string anchored(const Catalog& catalog, InputKind kind, const std::string& name,
                     const Path& folder) {
  const Path beside = std::filesystem::absolute(folder / name);
  if (kind == InputKind::robot || name.find('/') != std::string::npos || is_present(beside))
    return beside;
  if (!is_present(name)) return name;
  const Path shipped = shipped_input(catalog, kind, name);
  return shipped.empty() ? beside : shipped;
}

/// Whether a run would keep `origin` under the name `kept`, which holds its checksum.
bool is_original(const Catalog& catalog, InputKind kind, const std::string& origin,
                 const std::string& kept) {
  try {
    return RunInputs(catalog).add(kind, origin) == std::vector{kept};
  } catch (const InputError&) {
    return false;  // It has gone.
  }
}

}  // namespace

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

Json options_of_policy(const Catalog& catalog, const TensorFile& file) {
  Json options = file.description.value("options", Json::object());
  const Json origins = option_at(file.description, "training.run.origins");
  // A run that kept no inputs has their paths as they were given.
  if (!origins.is_object()) return options;
  std::error_code unnamed;
  const Path folder = std::filesystem::weakly_canonical(file.source, unnamed).parent_path();
  rename_inputs(options, [&](InputKind kind, const std::string& name) {
    const Json origin = origins.value(name, Json());
    const bool by_origin = !is_present(folder / name) && origin.is_string() &&
                           is_original(catalog, kind, origin, name);
    if (by_origin) return std::vector{origin.get<std::string>()};
    return std::vector{anchored(catalog, kind, name, folder)};
  });
  return options;
}

}  // namespace deft
