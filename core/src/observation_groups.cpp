#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/recorder.hpp>
#include <map>

namespace deft {

Layout fields_of_group(const Layout& layout, std::string_view group) {
  Layout found;
  for (const auto& [name, size] : layout.fields) {
    if (name.starts_with(group)) found.fields.push_back({name.substr(group.size()), size});
  }
  return found;
}

std::vector<int> columns_of(const Layout& wanted, const Layout& layout, std::string_view group) {
  struct Place {
    int first = 0;
    int size = 0;
  };
  std::multimap<std::string, Place> unused;
  for (int first = 0; const auto& [name, size] : layout.fields) {
    if (name.starts_with(group)) unused.emplace(name.substr(group.size()), Place{first, size});
    first += size;
  }
  std::vector<int> columns;
  for (const auto& [name, size] : wanted.fields) {
    const auto found = unused.lower_bound(name);
    if (found == unused.end() || found->first != name)
      throw InputError(
          unknown_name("observation", name, names_of(fields_of_group(layout, group).fields)));
    if (found->second.size != size) {
      throw InputError(fmt::format("observation '{}' has {} values, and {} are needed", name,
                                   found->second.size, size));
    }
    for (int index = 0; index < size; ++index) columns.push_back(found->second.first + index);
    unused.erase(found);
  }
  return columns;
}

}  // namespace deft
