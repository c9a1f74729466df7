
#include <deft/options.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

void add_leaf_keys(const Json& tree, const std::string& prefix, std::vector<std::string>& keys) {
  for (const auto& [key, value] : tree.items()) {
    if (value.is_object()) {
      add_leaf_keys(value, prefix + key + ".", keys);
    } else {
      keys.push_back(prefix + key);
    }
  }
}

}  // namespace

Json tree_of(const std::vector<std::string>& settings) {
  Options options;
  options.set(settings);
  return options.json();
}

std::vector<std::string> settings_of(const Json& values) {
  std::vector<std::string> settings;
  for (const auto& [key, value] : values.items()) settings.push_back(key + "=" + value.dump());
  return settings;
}

Json option_at(const Json& options, const std::string& key) {
  const std::size_t dot = key.find('.');
  const auto found = options.find(key.substr(0, dot));
  if (found == options.end()) return {};
  return dot == std::string::npos ? *found : option_at(*found, key.substr(dot + 1));
}

void set_option(Json& options, const std::string& key, const Json& value) {
  const std::size_t dot = key.find('.');
  if (dot == std::string::npos) {
    options[key] = value;
  } else {
    set_option(options[key.substr(0, dot)], key.substr(dot + 1), value);
  }
}

void erase_option(Json& options, const std::string& key) {
  const std::size_t dot = key.find('.');
  const auto found = options.find(key.substr(0, dot));
  if (found == options.end()) return;
  if (dot == std::string::npos) {
    options.erase(found);
  } else {
    erase_option(*found, key.substr(dot + 1));
  }
}

std::vector<std::string> changed_keys(const std::vector<std::string>& settings, const Json& before,
                                      const Json& after) {
  std::vector<std::string> keys;
  add_leaf_keys(tree_of(settings), "", keys);
  std::erase_if(keys, [&](const std::string& key) {
    return option_at(before, key) == option_at(after, key);
  });
  return keys;
}

}  // namespace deft
