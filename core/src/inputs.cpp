#include <fmt/format.h>

#include <boost/crc.hpp>
#include <deft/inputs.hpp>
#include <deft/task.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

bool is_present(const Path& path) {
  std::error_code absent;
  return std::filesystem::exists(path, absent);
}

/// A name that every file system, JSON and XML take as it is.
std::string portable_name(std::string name) {
  constexpr std::size_t longest = 80;
  const auto odd = [](unsigned char letter) {
    return letter > 127 || (std::isalnum(letter) == 0 && letter != '.' && letter != '-');
  };
  std::ranges::replace_if(name, odd, '_');
  return name.substr(name.size() - std::min(name.size(), longest));
}

/// Empty for a value of the wrong type, which is left for its reader to refuse.
std::vector<std::string> names_in(const Json& options, const InputKind::Option& option) {
  const Json value = option_at(options, option.key);
  const Json list = option.list ? value : Json::array({value});
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_string)))
    return {};
  return list.get<std::vector<std::string>>();
}

}  // namespace

Path InputCopies::add(const std::string& title, const std::string& file_name, std::string bytes) {
  // CRC-64/ECMA-182: the meshes of a data set often share one name.
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  Path kept = Path(folder_name) / fmt::format("{}-{:016x}", portable_name(title), crc.checksum()) /
              portable_name(file_name);
  files_.emplace(kept, std::move(bytes));
  return kept;
}

Path InputCopies::add_unchanged(const Path& file) {
  if (!unchanged_.contains(file))
    unchanged_[file] = add(file.stem(), file.filename(), read_file(file));
  return unchanged_[file];
}

std::string InputCopies::from_sibling(const Path& copy) {
  return ".." / copy.lexically_relative(folder_name);
}

void InputCopies::write(const Path& run) const {
  for (const auto& [kept, bytes] : files_) {
    if (std::filesystem::exists(run / kept)) continue;
    std::filesystem::create_directories((run / kept).parent_path());
    write_file(run / kept, bytes);
  }
}

std::string InputKind::anchor(const std::string& name, const Path& folder) const {
  const Path beside = std::filesystem::absolute(folder / name);
  if (name.contains('/') || is_present(beside)) return beside;
  if (!is_present(name)) return name;
  const Path own = shipped(name);
  return own.empty() ? beside : own;
}

std::vector<InputKind::Option> input_options(const Catalog& catalog) {
  std::vector<InputKind::Option> options;
  for (const std::string& plugin : catalog.names(InputKind::kind))
    std::ranges::copy(catalog.make<InputKind>(plugin)->options(), std::back_inserter(options));
  return options;
}

void rename_inputs(
    const Catalog& catalog, Json& options,
    const std::function<std::vector<std::string>(const InputKind&, const std::string&)>& rename) {
  for (const std::string& plugin : catalog.names(InputKind::kind)) {
    const std::shared_ptr<const InputKind> input = catalog.make<InputKind>(plugin);
    for (const InputKind::Option& option : input->options()) {
      for (Json* tree : option_trees(options)) {
        std::vector<std::string> renamed;
        for (const std::string& name : names_in(*tree, option))
          std::ranges::copy(rename(*input, name), std::back_inserter(renamed));
        if (!renamed.empty())
          set_option(*tree, option.key, option.list ? Json(renamed) : Json(renamed.front()));
      }
    }
  }
}

void anchor_inputs(const Catalog& catalog, Json& options, const Path& folder) {
  rename_inputs(catalog, options, [&](const InputKind& input, const std::string& name) {
    return std::vector{input.anchor(name, folder)};
  });
}

}  // namespace deft
