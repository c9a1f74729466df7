// Options as JSON, addressed by the keys that --set takes: "section.key".
#pragma once

#include <deft/json.hpp>
#include <string>
#include <vector>

namespace deft {

/// The tree of options that "key=value" settings make by themselves.
Json tree_of(const std::vector<std::string>& settings);
/// The other way, from an object of keys and values.
std::vector<std::string> settings_of(const Json& values);

/// Null if it is absent.
Json option_at(const Json& options, const std::string& key);
void erase_option(Json& options, const std::string& key);

/// The keys that `settings` name, and whose values differ between two trees.
std::vector<std::string> changed_keys(const std::vector<std::string>& settings, const Json& before,
                                      const Json& after);

/// Whether `key` is `section` or lies within it.
inline bool is_within(const std::string& key, const std::string& section) {
  return key == section || key.starts_with(section + ".");
}

}  // namespace deft
