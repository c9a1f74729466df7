#pragma once

#include <deft/bounds.hpp>
#include <deft/json.hpp>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace deft {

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
  [[nodiscard]] const Json& read(const std::string& key, const Json& fallback) const;
  [[nodiscard]] double checked(const std::string& key, const Json& value, Bounds bounds,
                               bool whole) const;
  [[nodiscard]] std::vector<std::string> path_to(const std::string& key) const;

  std::shared_ptr<Tree> tree_;
  std::vector<std::string> path_;
};

}  // namespace deft
