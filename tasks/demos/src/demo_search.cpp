// Which demo.json files a name stands for.
#include <fmt/format.h>

#include <boost/algorithm/string/predicate.hpp>
#include <deft/env.hpp>
#include <deft/error.hpp>

#include "demo_steps.hpp"

namespace deft {
namespace {

namespace fs = std::filesystem;

constexpr const char* demo_file_name = "demo.json";

std::vector<Path> entries_of(const Path& folder) {
  std::error_code absent;
  std::vector<Path> entries(fs::directory_iterator(folder, absent), {});
  std::ranges::sort(entries);
  return entries;
}

/// In any case, since Windows and macOS do not mind which. Empty if there is none.
Path demo_in(const Path& folder) {
  std::error_code absent;
  if (fs::exists(folder / demo_file_name, absent)) return folder / demo_file_name;
  for (const Path& entry : entries_of(folder)) {
    if (boost::iequals(entry.filename().string(), demo_file_name)) return entry;
  }
  return {};
}

/// The demos one level under a folder, in order of name.
std::vector<Path> demos_under(const Path& folder) {
  std::vector<Path> files;
  for (const Path& entry : entries_of(folder)) {
    if (Path file = demo_in(entry); !file.empty()) files.push_back(std::move(file));
  }
  return files;
}

bool holds_mesh_of(const Path& folder, const Path& demo) {
  const Json keys = read_json(demo);
  if (!keys.contains("mesh") || !keys["mesh"].is_string()) return false;
  const Path mesh = fs::weakly_canonical(demo.parent_path() / keys["mesh"].get<std::string>());
  return mesh.string().starts_with((fs::canonical(folder) / "").string());
}

/// A clip that was never finished, or is one level too deep, would be left out unnoticed.
void reject_other_folders(const Path& folder, const std::vector<Path>& demos) {
  for (const Path& entry : entries_of(folder)) {
    const std::string name = entry.filename().string();
    std::error_code absent;
    if (!fs::is_directory(entry, absent) || name.starts_with('.') || name.starts_with('_') ||
        !demo_in(entry).empty() ||
        std::ranges::any_of(demos, std::bind_front(holds_mesh_of, entry)))
      continue;
    throw InputError(fmt::format(
        "{}: this folder is among demos, but has no {}; move it, or start its name with '_'",
        entry.string(), demo_file_name));
  }
}

}  // namespace

std::vector<Path> find_demos(const Catalog& catalog, const std::string& name) {
  std::error_code absent;
  if (fs::is_regular_file(name, absent)) return {name};
  if (Path file = demo_in(name); !file.empty()) return {file};
  if (std::vector<Path> files = demos_under(name); !files.empty()) {
    reject_other_folders(name, files);
    return files;
  }
  std::vector<std::string> shipped;
  for (const std::string& task : catalog.names(Env::kind)) {
    for (const Path& file : demos_under(catalog.data_directory(Env::kind, task) / "demos")) {
      if (shipped.emplace_back(file.parent_path().filename()) == name) return {file};
    }
  }
  if (fs::is_directory(name, absent))
    throw InputError(
        fmt::format("{}: no {} in this folder or those just under it", name, demo_file_name));
  // Options are JSON, in which what is not UTF-8 has become this character.
  if (name.contains("\uFFFD"))
    throw InputError(name + ": this path is not UTF-8, so it cannot be kept with a run; rename it");
  throw InputError(fmt::format("{}: no such file or folder, and {}", name,
                               unknown_name("shipped demo", name, shipped)));
}

}  // namespace deft
