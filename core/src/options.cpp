#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <deft/error.hpp>
#include <deft/files.hpp>
#include <deft/options.hpp>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

namespace deft {

using KeyPath = std::vector<std::string>;

struct Options::Tree {
  Json values = Json::object();
  std::map<KeyPath, std::string> sources;
  std::map<KeyPath, std::set<std::string>> declared;  ///< The keys read in each opened section.

  void overlay(Json& into, const Json& from, KeyPath path, const std::string& source) {
    path.emplace_back();
    for (const auto& [key, value] : from.items()) {
      path.back() = key;
      sources[path] = source;
      if (!value.is_object()) {
        into[key] = value;
        continue;
      }
      if (!into[key].is_object()) into[key] = Json::object();
      overlay(into[key], value, path, source);
    }
  }
};

Options::Options() : tree_(std::make_shared<Tree>()) {}

Options::Options(const Json& values, const std::string& source) : Options() {
  merge(values, source);
}

void Options::merge(const Json& values, const std::string& source) {
  if (!values.is_object()) {
    throw InputError(
        fmt::format("{}: expected a JSON object, found {}", source, values.type_name()));
  }
  tree_->overlay(node(), values, path_, source);
}

void Options::set(const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) set(assignment);
}

void Options::set(std::string_view assignment) {
  const std::string source = fmt::format("--set {:.100}", assignment);
  const auto equals = assignment.find('=');
  if (equals == 0 || equals == std::string_view::npos)
    throw InputError(source + ": expected key=value");
  std::string_view key = assignment.substr(0, equals);
  const std::string_view text = assignment.substr(equals + 1);
  if (std::ranges::count(key, '.') >= max_json_depth) {
    throw InputError(fmt::format("{}: nested deeper than {} levels", source, max_json_depth));
  }
  Json value = Json::accept(text) ? parse_json(text, source) : Json(text);
  for (std::size_t dot = 0; dot != std::string_view::npos; key = key.substr(0, dot)) {
    dot = key.rfind('.');
    value = Json{{key.substr(dot + 1), std::move(value)}};
  }
  try {
    std::ignore = value.dump();
  } catch (const Json::type_error&) {
    throw InputError(source + ": not UTF-8 text");
  }
  merge(value, source);
}

Json& Options::node() const {
  Json* found = &tree_->values;
  for (const auto& key : path_) found = &(*found)[key];
  return *found;
}

KeyPath Options::path_to(const std::string& key) const {
  KeyPath path = path_;
  path.push_back(key);
  return path;
}

const Json& Options::read(const std::string& key, const Json& fallback) const {
  tree_->declared[path_].insert(key);
  return *node().emplace(key, Json(fallback)).first;
}

void Options::fail(const std::string& key, const std::string& cause) const {
  const KeyPath path = path_to(key);
  const auto source = tree_->sources.find(path);
  throw InputError(fmt::format("{}option {:.200}: {}",
                               source == tree_->sources.end() ? "" : source->second + ": ",
                               fmt::to_string(fmt::join(path, ".")), cause));
}

double Options::checked(const std::string& key, const Json& value, Bounds bounds,
                        bool whole) const {
  if (!value.is_number() || (whole && value.get<double>() != std::floor(value.get<double>()))) {
    fail(key,
         fmt::format("expected a {}number, found {:.60}", whole ? "whole " : "", value.dump()));
  }
  if (whole) {
    bounds = {std::max<double>(bounds.low, std::numeric_limits<int>::min()),
              std::min<double>(bounds.high, std::numeric_limits<int>::max())};
  }
  const auto number = value.get<double>();
  if (number < bounds.low)
    fail(key, fmt::format("{} is below the minimum of {}", number, bounds.low));
  if (number > bounds.high)
    fail(key, fmt::format("{} is above the maximum of {}", number, bounds.high));
  return number;
}

float Options::number(const std::string& key, double fallback, Bounds bounds) const {
  return static_cast<float>(checked(key, read(key, fallback), bounds, false));
}

int Options::integer(const std::string& key, int fallback, Bounds bounds) const {
  return static_cast<int>(checked(key, read(key, fallback), bounds, true));
}

bool Options::flag(const std::string& key, bool fallback) const {
  const Json& value = read(key, fallback);
  if (!value.is_boolean())
    fail(key, fmt::format("expected true or false, found {:.60}", value.dump()));
  return value;
}

std::string Options::text(const std::string& key, const std::string& fallback) const {
  const Json& value = read(key, fallback);
  if (!value.is_string()) fail(key, fmt::format("expected text, found {:.60}", value.dump()));
  return value;
}

std::string Options::choice(const std::string& key, const std::vector<std::string>& choices) const {
  std::string value = text(key, choices.at(0));
  if (std::ranges::find(choices, value) == choices.end())
    fail(key, unknown_name("value", value, choices));
  return value;
}

std::vector<int> Options::integers(const std::string& key, const std::vector<int>& fallback,
                                   Bounds bounds) const {
  const Json& list = read(key, fallback);
  if (!list.is_array())
    fail(key, fmt::format("expected a list such as [1,2], found {:.60}", list.dump()));
  std::vector<int> values;
  for (const Json& value : list)
    values.push_back(static_cast<int>(checked(key, value, bounds, true)));
  return values;
}

std::vector<float> Options::numbers(const std::string& key, const std::vector<double>& fallback,
                                    Bounds bounds) const {
  const Json& list = read(key, fallback);
  if (!list.is_array() || list.size() != fallback.size()) {
    fail(key,
         fmt::format("expected a list of {} numbers, found {:.60}", fallback.size(), list.dump()));
  }
  std::vector<float> values;
  for (const Json& value : list)
    values.push_back(static_cast<float>(checked(key, value, bounds, false)));
  return values;
}

std::vector<std::string> Options::texts(const std::string& key) const {
  const Json& list = read(key, Json::array());
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_string))) {
    fail(key, fmt::format(R"(expected a list such as ["a","b"], found {:.60})", list.dump()));
  }
  return list;
}

Bounds Options::interval(const std::string& key, Bounds fallback, Bounds bounds) const {
  const Json& pair = read(key, Json::array({fallback.low, fallback.high}));
  if (!pair.is_array() || pair.size() != 2) {
    fail(key, fmt::format("expected [low,high], found {:.60}", pair.dump()));
  }
  const double low = checked(key, pair[0], bounds, false);
  return {low, checked(key, pair[1], {low, bounds.high}, false)};
}

Options Options::section(const std::string& key) const {
  const Json& value = read(key, Json::object());
  if (!value.is_object())
    fail(key, fmt::format("expected a group of options, found {:.60}", value.dump()));
  Options inner = *this;
  inner.path_.push_back(key);
  tree_->declared.try_emplace(inner.path_);
  return inner;
}

bool Options::has(const std::string& key) const { return node().contains(key); }

std::vector<std::string> Options::keys() const {
  std::vector<std::string> keys;
  for (const auto& item : node().items()) keys.push_back(item.key());
  return keys;
}

void Options::ignore(const std::string& key) const { tree_->declared[path_].insert(key); }

void Options::reject_unknown() const {
  const std::set<std::string>& known = tree_->declared[path_];
  for (const std::string& key : keys()) {
    if (!known.contains(key)) fail(key, unknown_name("key", key, {known.begin(), known.end()}));
    if (tree_->declared.contains(path_to(key))) section(key).reject_unknown();
  }
}

const Json& Options::json() const { return node(); }

}  // namespace deft
