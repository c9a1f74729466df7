#pragma once

#include <deft/json.hpp>
#include <deft/math.hpp>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace deft {

/// A JSON value that knows its place, and checks its type and range as it is read. Options are read
/// through it too.
class Entry {
 public:
  Entry(const Json& value, std::string place) : value_(&value), place_(std::move(place)) {}

  [[nodiscard]] const Json& json() const { return *value_; }
  /// Whether the key is present and not null.
  [[nodiscard]] bool has(const std::string& key) const;
  [[nodiscard]] bool is_null() const { return value_->is_null(); }
  Entry operator[](const std::string& key) const;
  /// The items of a list, which must have `count` of them unless that is 0.
  [[nodiscard]] std::vector<Entry> items(std::size_t count = 0) const;
  [[nodiscard]] float number(Bounds bounds = {-1e9, 1e9}) const;
  [[nodiscard]] double precise_number(Bounds bounds = {}) const;
  [[nodiscard]] int integer(Bounds bounds = {}) const;
  [[nodiscard]] Vec3 vector() const;
  /// A key's vector; zero if the key is absent.
  [[nodiscard]] Vec3 vector_or_zero(const std::string& key) const;
  /// The same for a rotation vector in degrees.
  [[nodiscard]] Quat turn(const std::string& key) const;
  /// A quaternion as wxyz, of any length but zero.
  [[nodiscard]] Quat orientation() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string text() const;
  /// The position among `choices` of a key's text; the first if the key is absent.
  [[nodiscard]] int choice(const std::string& key, const std::vector<std::string>& choices) const;
  /// Throws for a key that looks like a slip for one of `known`, and would be ignored. Keys that
  /// are like none of them are allowed.
  void reject_near_misses(std::initializer_list<std::string_view> known) const;
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void expect(bool found, std::string_view what) const;

  const Json* value_;
  std::string place_;
};

/// Lists as an Entry reads them, rounded to six decimals.
Json list_of(const Eigen::Ref<const Eigen::VectorXf>& values);
Json list_of(const Quat& turn);  ///< As wxyz.

}  // namespace deft
