#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <deft/error.hpp>
#include <numeric>
#include <utility>

namespace deft {
namespace {

/// Letters added, dropped or replaced, and neighbours swapped.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (from[i - 1] == to[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

/// In lower case, with nothing between the words.
std::string letters_of(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0) letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

/// "mass" for "mass_kg" or "mass (kg)".
std::string without_unit(std::string_view name) {
  constexpr std::array units{"m",   "cm",      "mm",      "g",   "kg",     "grams", "s",
                             "sec", "seconds", "degrees", "deg", "degree", "rad",   "radians"};
  const std::size_t last_word = name.find_last_of("_- ");
  const bool has_unit = last_word != std::string_view::npos &&
                        std::ranges::contains(units, letters_of(name.substr(last_word)));
  return letters_of(has_unit ? name.substr(0, last_word) : name);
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

bool is_near_miss(std::string_view name, std::string_view known) {
  // One letter turns a very short name into another, and two a name of middling length.
  constexpr std::size_t short_name = 3;
  constexpr std::size_t long_name = 10;
  if (name == known || name.size() > 2 * known.size() + long_name) return false;
  if (without_unit(name) == without_unit(known)) return true;
  const std::string given = letters_of(name);
  const std::string right = letters_of(known);
  if (right.size() <= short_name && given.size() == right.size())
    return std::ranges::is_permutation(given, right);
  return edit_distance(given, right) <= (right.size() < long_name ? 1U : 2U);
}

int index_of(std::string_view what, std::string_view name, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(unknown_name(what, name, names));
  return static_cast<int>(found - names.begin());
}

}  // namespace deft
