#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/inputs.hpp>
#include <deft/task.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

constexpr int recipe_version = 1;
constexpr std::size_t max_recipe_bytes = std::size_t{16} << 20U;

std::vector<std::string> shipped_recipes(const Path& directory) {
  std::vector<std::string> names = {"fast"};
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(directory, absent)) {
    if (entry.path().extension() == ".json" && entry.path().stem() != "fast")
      names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

/// Overlays a file on the options that `start` gives for its "base" key.
template <class Start>
Options overlay(const Catalog& catalog, const Path& file, Start start) {
  Json values = read_recipe_file(file);
  const Options header(values, file.string());
  if (const int version = header.integer("version", recipe_version); version != recipe_version) {
    header.fail("version",
                fmt::format("this deft reads version {}, not {}", recipe_version, version));
  }
  Options options = start(header);
  values.erase("version");
  values.erase("base");
  anchor_inputs(catalog, values, std::filesystem::canonical(file).parent_path());
  options.merge(values, file.string());
  return options;
}

Options shipped(const Catalog& catalog, const Path& directory, const std::string& name,
                int depth = 0) {
  const Path file = directory / (name + ".json");
  if (!std::filesystem::exists(file)) return {};
  return overlay(catalog, file, [&](const Options& header) {
    std::vector<std::string> bases = shipped_recipes(directory);
    bases.insert(bases.begin(), "none");
    if (depth > std::ssize(bases))
      header.fail("base", "the recipes are based on each other in a circle");
    return shipped(catalog, directory, header.choice("base", bases), depth + 1);
  });
}

}  // namespace

Json read_recipe_file(const Path& file) {
  return parse_json(read_text(file, max_recipe_bytes), file.string());
}

bool ships_recipe(const Catalog& catalog, const std::string& task, const std::string& recipe) {
  return std::ranges::contains(shipped_recipes(catalog.data_directory(Env::kind, task)), recipe);
}

Options load_recipe(const Catalog& catalog, const std::string& task, const std::string& recipe) {
  return load_recipe(catalog, Env::kind, task, recipe);
}

Options load_recipe(const Catalog& catalog, std::string_view kind, const std::string& plugin,
                    const std::string& recipe) {
  const Path directory = catalog.data_directory(kind, plugin);
  std::vector<std::string> names = shipped_recipes(directory);
  if (std::ranges::find(names, recipe) != names.end()) return shipped(catalog, directory, recipe);
  if (!std::filesystem::exists(recipe)) {
    throw InputError(unknown_name("recipe", recipe, names) + ", and there is no such file");
  }
  std::ranges::stable_partition(names, [](const std::string& name) { return name == "fast"; });
  names.emplace_back("none");
  return overlay(catalog, recipe, [&](const Options& header) {
    return shipped(catalog, directory, header.choice("base", names));
  });
}

}  // namespace deft
