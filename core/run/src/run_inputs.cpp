#include "run_inputs.hpp"

#include <deft/error.hpp>
#include <deft/trained_policy.hpp>

namespace deft {
namespace {

/// JSON holds only UTF-8, which a path need not be.
Json as_valid_text(const std::string& path) {
  return Json::parse(Json(path).dump(-1, ' ', false, Json::error_handler_t::replace));
}

/// Whether a run would keep `origin` under the name `kept`, which holds its checksum.
bool is_original(const InputKind& input, const std::string& origin, const std::string& kept) {
  try {
    InputCopies unused;
    const std::vector<InputKind::Copy> copies = input.keep(origin, unused);
    return copies.size() == 1 && copies.front().kept == kept;
  } catch (const InputError&) {
    return false;  // It has gone.
  }
}

}  // namespace

Json keep_inputs(const Catalog& catalog, Json options, InputCopies& copies) {
  // What a mixture gives for all its tasks stands in for their own, which may be gone.
  const std::vector<Json*> trees = option_trees(options);
  for (const InputKind::Option& option : input_options(catalog)) {
    if (option_at(options, option.key).is_null()) continue;
    for (Json* own : std::span(trees).subspan(1)) erase_option(*own, option.key);
  }
  std::map<std::string, std::string> sources;
  rename_inputs(catalog, options, [&](const InputKind& input, const std::string& name) {
    std::vector<std::string> names;
    for (const auto& [kept, origin] : input.keep(name, copies))
      sources.emplace(names.emplace_back(kept), std::filesystem::absolute(origin));
    return names.empty() ? std::vector{name} : names;
  });
  // A copy of a copy keeps the first origin.
  const Json earlier = option_at(options, "run.origins");
  Json origins = Json::object();
  for (const auto& [kept, origin] : sources)
    origins[kept] = earlier.contains(kept) ? earlier[kept] : as_valid_text(origin);
  options["run"]["origins"] = origins;
  return options;
}

Json options_of_policy(const Catalog& catalog, const TensorFile& file) {
  Json options = file.description.value("options", Json::object());
  const Json origins = option_at(file.description, "training.run.origins");
  // A run that kept no inputs has their paths as they were given.
  if (!origins.is_object()) return options;
  std::error_code absent;
  const Path folder = std::filesystem::weakly_canonical(file.source, absent).parent_path();
  rename_inputs(catalog, options, [&](const InputKind& input, const std::string& name) {
    const Json origin = origins.value(name, Json());
    const bool by_origin = !std::filesystem::exists(folder / name, absent) && origin.is_string() &&
                           is_original(input, origin, name);
    return std::vector{by_origin ? origin.get<std::string>() : input.anchor(name, folder)};
  });
  return options;
}

}  // namespace deft
