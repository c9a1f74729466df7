#pragma once

#include <deft/json.hpp>
#include <deft/math.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace deft {

class Entry;

/// A view of a tree of settings; copies and sections share the tree.
///
/// Reading a key declares it, with its type and default. Once every reader has had its turn,
/// `reject_unknown` refuses the keys that nobody asked for, and `json` holds each resolved value.
class Options {
 public:
  Options();
  /// `source` names the values' origin in errors.
  explicit Options(const Json& values, const std::string& source = "options");

  /// Overlays `values`: objects merge key by key, anything else replaces.
  void merge(const Json& values, const std::string& source);
  /// Applies "a.b=value". The value is JSON, or else plain text.
  void set(std::string_view assignment);
  void set(const std::vector<std::string>& assignments);

  [[nodiscard]] float number(const std::string& key, double fallback, Bounds bounds = {}) const;
  [[nodiscard]] int integer(const std::string& key, int fallback, Bounds bounds = {}) const;
  [[nodiscard]] bool flag(const std::string& key, bool fallback) const;
  [[nodiscard]] std::string text(const std::string& key, const std::string& fallback) const;
  /// One of `choices`; the first is the default.
  [[nodiscard]] std::string choice(const std::string& key,
                                   const std::vector<std::string>& choices) const;
  [[nodiscard]] std::vector<int> integers(const std::string& key, const std::vector<int>& fallback,
                                          Bounds bounds = {}) const;
  [[nodiscard]] std::vector<std::string> texts(const std::string& key) const;
  /// A list as long as `fallback`.
  [[nodiscard]] std::vector<float> numbers(const std::string& key,
                                           const std::vector<double>& fallback,
                                           Bounds bounds = {}) const;
  /// A pair [low, high].
  [[nodiscard]] Bounds interval(const std::string& key, Bounds fallback, Bounds bounds = {}) const;
  [[nodiscard]] Options section(const std::string& key) const;

  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  /// Accepts `key` and everything under it unread: it is meant for a reader that is not present.
  void ignore(const std::string& key) const;
  /// Throws InputError for the first key under this section that was never read.
  void reject_unknown() const;
  /// Throws InputError that names the key, where it was set, and `cause`.
  [[noreturn]] void fail(const std::string& key, const std::string& cause) const;

  [[nodiscard]] const Json& json() const;

 private:
  struct Tree;

  [[nodiscard]] Json& node() const;
  [[nodiscard]] Entry read(const std::string& key, const Json& fallback) const;
  /// How errors name the key, and where it was set.
  [[nodiscard]] std::string place_of(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> path_to(const std::string& key) const;

  std::shared_ptr<Tree> tree_;
  std::vector<std::string> path_;
};

// Options as JSON, addressed by the keys that --set takes: "section.key".

/// The tree of options that "key=value" settings make by themselves.
Json tree_of(const std::vector<std::string>& settings);
/// The other way, from an object of keys and values.
std::vector<std::string> settings_of(const Json& values);

/// Null if it is absent.
Json option_at(const Json& options, const std::string& key);
void set_option(Json& options, const std::string& key, const Json& value);
void erase_option(Json& options, const std::string& key);

/// The keys that `settings` name, and whose values differ between two trees.
std::vector<std::string> changed_keys(const std::vector<std::string>& settings, const Json& before,
                                      const Json& after);

/// Whether `key` is `section` or lies within it.
inline bool is_within(const std::string& key, const std::string& section) {
  return key == section || key.starts_with(section + ".");
}

}  // namespace deft
