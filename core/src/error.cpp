#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deft/error.hpp>
#include <numeric>
#include <utility>

namespace deft {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view what, std::string_view name,
                         const std::vector<std::string>& known) {
  name = name.substr(0, 200);
  if (known.empty()) return fmt::format("unknown {} '{}' (there are none)", what, name);
  const auto cost = [name](const std::string& other) {
    return other.starts_with(name) ? std::size_t{1} : edit_distance(name, other);
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, cost);
  const bool close = cost(nearest) <= std::max<std::size_t>(2, name.size() / 2);
  return fmt::format("unknown {} '{}'{} (known: {})", what, name,
                     close ? fmt::format("; did you mean '{}'?", nearest) : "",
                     fmt::join(known, ", "));
}

int index_of(std::string_view what, std::string_view name, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(unknown_name(what, name, names));
  return static_cast<int>(found - names.begin());
}

}  // namespace deft
