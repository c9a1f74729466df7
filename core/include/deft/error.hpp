#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace deft {

/// The user's options, files or names are at fault. The command line exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// "unknown WHAT 'NAME'; did you mean 'X'? (known: ...)".
std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known);

/// Whether `name` looks like a slip for `known`: it differs only in case, in how words are joined,
/// in a unit at its end, or by a letter (two, if it is long).
bool is_near_miss(std::string_view name, std::string_view known);

/// The position of `name` in `names`; throws InputError with `unknown_name` if it is absent.
int index_of(std::string_view what, std::string_view name, const std::vector<std::string>& names);

/// The `name` member of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.push_back(item.name);
  return names;
}

}  // namespace deft
