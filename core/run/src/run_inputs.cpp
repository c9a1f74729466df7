#include "run_inputs.hpp"

#include <fmt/format.h>

#include <boost/crc.hpp>
#include <deft/error.hpp>
#include <deft/services/demo.hpp>
#include <deft/services/described_robot.hpp>
#include <deft/trained_policy.hpp>

#include "option_keys.hpp"
#include "student_tasks.hpp"
#include "urdf_meshes.hpp"

namespace deft {
namespace {

/// A name that every file system, JSON and XML take as it is.
std::string portable_name(std::string name) {
  constexpr std::size_t longest = 80;
  const auto odd = [](unsigned char letter) {
    return letter > 127 || (std::isalnum(letter) == 0 && letter != '.' && letter != '-');
  };
  std::ranges::replace_if(name, odd, '_');
  return name.substr(name.size() - std::min(name.size(), longest));
}

std::string text_of(const Json& value, int indent = -1) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// How one input refers to another. All their folders are side by side.
std::string from_sibling(const Path& kept) {
  return ".." / kept.lexically_relative(RunInputs::folder_name);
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

Json RunInputs::add_all(Json options) {
  // What a student gives for all its tasks stands in for their own, which may be gone.
  const std::vector<Json*> trees = option_trees(options);
  for (Json* own : std::span(trees).subspan(1)) {
    for (const char* key : {"demos", "robot"}) {
      if (options.contains(key)) own->erase(key);
    }
  }
  rename_inputs(options, std::bind_front(&RunInputs::add, this));
  // A copy of a copy keeps the first origin.
  const Json earlier = option_at(options, "run.origins");
  Json origins = Json::object();
  for (const auto& [kept, origin] : origins_)
    origins[kept] = earlier.contains(kept) ? earlier[kept] : Json::parse(text_of(origin));
  options["run"]["origins"] = origins;
  return options;
}

std::vector<std::string> RunInputs::add(InputKind kind, const std::string& name) {
  std::vector<std::string> names;
  const auto keep = [&](const Path& kept, const Path& origin) {
    origins_.emplace(names.emplace_back(kept), std::filesystem::absolute(origin));
  };
  if (kind == InputKind::robot) {
    keep(add_robot(name), name);
  } else if (kind == InputKind::teacher) {
    const Path file = read_policy(catalog_, name).source;
    keep(add_copy(file), file);
  } else {
    const std::vector<Path> files = find_demos(catalog_, name);
    if (!std::filesystem::exists(name)) return {name};
    for (const Path& file : files) keep(add_demo(file), file);
  }
  return names;
}

Path RunInputs::add_demo(const Path& file) {
  Json demo = read_json(file);
  if (!demo.is_object()) throw InputError(file.string() + ": expected an object");
  const Path folder = std::filesystem::absolute(file).parent_path();
  if (!option_at(demo, "name").is_string()) demo["name"] = folder.filename().string();
  if (const Json mesh = option_at(demo, "mesh"); mesh.is_string())
    demo["mesh"] = from_sibling(add_copy(folder / mesh.get<std::string>()));
  return add_file(demo["name"], "demo.json", text_of(demo));
}

Path RunInputs::add_robot(const std::string& name) {
  // As resolved, it has the gains and all else that was drafted.
  Json description =
      std::static_pointer_cast<DescribedRobot>(catalog_.make<Robot>(name))->description;
  const Path urdf = description.at("urdf").get<std::string>();
  const std::string text =
      rename_meshes(urdf, description.value("packages", Json::object()),
                    [this](const Path& mesh) { return from_sibling(add_copy(mesh)); });
  description["urdf"] = from_sibling(add_file(urdf.stem(), urdf.filename(), text));
  description["packages"] = Json::object();
  return add_file(urdf.stem(), "robot.json", text_of(description, 2));
}

Path RunInputs::add_copy(const Path& file) {
  if (!copies_.contains(file))
    copies_[file] = add_file(file.stem(), file.filename(), read_file(file));
  return copies_[file];
}

Path RunInputs::add_file(const std::string& title, const std::string& file_name,
                         std::string bytes) {
  // CRC-64/ECMA-182: the meshes of a data set often share one name.
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  Path kept = Path(folder_name) / fmt::format("{}-{:016x}", portable_name(title), crc.checksum()) /
              portable_name(file_name);
  files_.emplace(kept, std::move(bytes));
  return kept;
}

void RunInputs::write(const Path& run) const {
  for (const auto& [kept, bytes] : files_) {
    if (std::filesystem::exists(run / kept)) continue;
    std::filesystem::create_directories((run / kept).parent_path());
    write_file(run / kept, bytes);
  }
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
    const bool by_origin = !std::filesystem::exists(folder / name, unnamed) && origin.is_string() &&
                           is_original(catalog, kind, origin, name);
    if (by_origin) return std::vector{origin.get<std::string>()};
    return std::vector{anchored(catalog, kind, name, folder)};
  });
  return options;
}

}  // namespace deft
