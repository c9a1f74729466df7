#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deft/error.hpp>
#include <deft/files.hpp>
#include <deft/options.hpp>
#include <deft/services/entry.hpp>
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

Entry Options::read(const std::string& key, const Json& fallback) const {
  tree_->declared[path_].insert(key);
  return {*node().emplace(key, Json(fallback)).first, place_of(key)};
}

std::string Options::place_of(const std::string& key) const {
  const KeyPath path = path_to(key);
  const auto source = tree_->sources.find(path);
  return fmt::format("{}option {:.200}",
                     source == tree_->sources.end() ? "" : source->second + ": ",
                     fmt::to_string(fmt::join(path, ".")));
}

void Options::fail(const std::string& key, const std::string& cause) const {
  throw InputError(place_of(key) + ": " + cause);
}

float Options::number(const std::string& key, double fallback, Bounds bounds) const {
  return read(key, fallback).number(bounds);
}

int Options::integer(const std::string& key, int fallback, Bounds bounds) const {
  return read(key, fallback).integer(bounds);
}

bool Options::flag(const std::string& key, bool fallback) const {
  return read(key, fallback).flag();
}

std::string Options::text(const std::string& key, const std::string& fallback) const {
  return read(key, fallback).text();
}

std::string Options::choice(const std::string& key, const std::vector<std::string>& choices) const {
  std::string value = text(key, choices.at(0));
  if (std::ranges::find(choices, value) == choices.end())
    fail(key, unknown_name("value", value, choices));
  return value;
}

std::vector<int> Options::integers(const std::string& key, const std::vector<int>& fallback,
                                   Bounds bounds) const {
  std::vector<int> values;
  for (const Entry& item : read(key, fallback).items()) values.push_back(item.integer(bounds));
  return values;
}

std::vector<float> Options::numbers(const std::string& key, const std::vector<double>& fallback,
                                    Bounds bounds) const {
  std::vector<float> values;
  for (const Entry& item : read(key, fallback).items(fallback.size()))
    values.push_back(item.number(bounds));
  if (values.size() != fallback.size()) fail(key, "expected an empty list");
  return values;
}

std::vector<std::string> Options::texts(const std::string& key) const {
  std::vector<std::string> values;
  for (const Entry& item : read(key, Json::array()).items()) values.push_back(item.text());
  return values;
}

Bounds Options::interval(const std::string& key, Bounds fallback, Bounds bounds) const {
  const std::vector<Entry> ends = read(key, Json::array({fallback.low, fallback.high})).items(2);
  const double low = ends[0].precise_number(bounds);
  return {low, ends[1].precise_number({low, bounds.high})};
}

Options Options::section(const std::string& key) const {
  if (const Entry entry = read(key, Json::object()); !entry.json().is_object())
    entry.fail(fmt::format("expected a group of options, found {:.60}", entry.json().dump()));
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
