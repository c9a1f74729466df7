#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/dll/library_info.hpp>
#include <boost/dll/runtime_symbol_info.hpp>
#include <boost/dll/shared_library.hpp>
#include <cstdlib>
#include <deft/catalog.hpp>
#include <deft/error.hpp>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

namespace deft {
namespace {

constexpr std::string_view symbol_prefix = "deft_plugin_";

std::vector<Path> search_path(std::vector<Path> directories) {
  if (const char* listed = std::getenv("DEFT_PLUGIN_PATH")) {
    for (const auto part : std::views::split(std::string_view(listed), ':')) {
      if (!part.empty()) directories.emplace_back(std::string_view(part.begin(), part.end()));
    }
  }
  directories.push_back(own_plugin_directory());
  return directories;
}

}  // namespace

Path own_plugin_directory() { return boost::dll::this_line_location().parent_path() / "deft"; }

Catalog::Catalog(const std::vector<Path>& directories) : directories_(search_path(directories)) {
  std::set<Path> found;
  for (const Path& directory : directories_) {
    std::error_code error;
    const std::filesystem::directory_iterator entries(directory, error);
    if (error)
      throw InputError(fmt::format("plugin folder {}: {}", directory.string(), error.message()));
    for (const auto& entry : entries) {
      if (entry.path().extension() == ".so") found.insert(std::filesystem::weakly_canonical(entry));
    }
  }
  for (const Path& library : found) scan(library);
}

void Catalog::scan(const Path& library) {
  std::set<std::string> exported;
  try {
    for (const std::string& symbol : boost::dll::library_info(library).symbols()) {
      if (symbol.starts_with(symbol_prefix)) exported.insert(symbol.substr(symbol_prefix.size()));
    }
  } catch (const std::exception& error) {
    problems_.push_back(
        fmt::format("{} is not a readable library: {}", library.string(), error.what()));
    return;
  }
  if (exported.empty())
    problems_.push_back(library.string() + " is not a deft plugin: it exports none");
  for (const std::string& symbol : exported) {
    const auto split = symbol.find('_');
    libraries_[{symbol.substr(0, split), symbol.substr(split + 1)}].push_back(library);
  }
}

template <>
std::shared_ptr<Robot> Catalog::make<Robot>(const std::string& name) const {
  if (!names_robot_file(name)) return make<Robot>(name, {*this});
  const PluginContext context{*this, Options(Json{{"file", name}})};
  return std::static_pointer_cast<Robot>(load("reader", "robot").create(&context));
}

std::vector<std::string> Catalog::names(std::string_view kind) const {
  std::vector<std::string> names;
  for (const auto& [key, libraries] : libraries_) {
    if (key.first == kind) names.push_back(key.second);
  }
  return names;
}

bool Catalog::has(std::string_view kind, const std::string& name) const {
  return libraries_.contains({std::string(kind), name});
}

Path Catalog::data_directory(std::string_view kind, const std::string& name) const {
  return library_of(kind, name).parent_path() / name;
}

const Path& Catalog::library_of(std::string_view kind, const std::string& name) const {
  const auto found = libraries_.find({std::string(kind), name});
  if (found == libraries_.end()) {
    std::string message = unknown_name(kind, name, names(kind));
    for (const Path& directory : directories_) message += "\n  searched " + directory.string();
    for (const std::string& problem : problems_) message += "\n  " + problem;
    throw InputError(message);
  }
  const std::vector<Path>& libraries = found->second;
  if (libraries.size() > 1) {
    throw InputError(fmt::format("{} '{}' is exported by both {} and {}; rename or remove one",
                                 kind, name, libraries[0].string(), libraries[1].string()));
  }
  return libraries.front();
}

const PluginRecord& Catalog::load(std::string_view kind, const std::string& name) const {
  const Path& path = library_of(kind, name);
  const auto refusal = [&](const std::string& cause) {
    return InputError(
        fmt::format("{} '{}' did not load from {}: {}", kind, name, path.string(), cause));
  };
  // Binding now finds an undefined symbol here rather than in the middle of a run.
  const auto mode =
      boost::dll::load_mode::rtld_now | static_cast<boost::dll::load_mode::type>(RTLD_NODELETE);
  const PluginRecord* record = nullptr;
  try {
    record = &boost::dll::shared_library(path, mode)
                  .get<const PluginRecord>(fmt::format("{}{}_{}", symbol_prefix, kind, name));
  } catch (const std::exception& error) {
    throw refusal(error.what());
  }
  if (record->abi != abi_version) {
    throw refusal(fmt::format("it was built for ABI {} and this deft has ABI {}; rebuild it",
                              record->abi, abi_version));
  }
  if (record->layout != PluginRecord{}.layout) {
    throw refusal(
        "its compiler flags change the layout of deft's types; build it with deft_add_plugin");
  }
  return *record;
}

}  // namespace deft
