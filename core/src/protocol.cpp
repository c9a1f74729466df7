#include <algorithm>
#include <deft/protocol.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

/// The section that holds a term, and the term's name there.
std::pair<Options, std::string> locate_term(const Options& options, const std::string& key) {
  const std::size_t dot = key.find('.');
  if (dot == std::string::npos) return {options, key};
  return locate_term(options.section(key.substr(0, dot)), key.substr(dot + 1));
}

}  // namespace

struct Protocol::Record {
  Json allowed{};  // The only departures from the standard; null if the options decide.
  std::vector<std::string> terms{};
  Json changes = Json::object();
};

Protocol::Protocol() : record_(std::make_shared<Record>()) {}

Protocol Protocol::standard_but(const std::vector<std::string>& settings) {
  Protocol protocol;
  protocol.record_->allowed = tree_of(settings);
  return protocol;
}

void Protocol::declare(const Options& options, const std::string& key, const Json& standard) const {
  auto [section, name] = locate_term(options, key);
  section.ignore(name);
  if (!std::ranges::contains(record_->terms, key)) record_->terms.push_back(key);
  Json value = option_at(record_->allowed.is_null() ? options.json() : record_->allowed, key);
  if (value.is_null()) value = standard;
  if (value != option_at(options.json(), key)) {
    // Objects merge key by key, so the old value goes first.
    for (const Json& next : {Json(), value}) section.merge({{name, next}}, "the protocol");
  }
  if (value != standard) add_change(key, value);
}

float Protocol::number(const Options& options, const std::string& key, double standard,
                       Bounds bounds) const {
  declare(options, key, standard);
  const auto [section, name] = locate_term(options, key);
  return section.number(name, standard, bounds);
}

std::string Protocol::choice(const Options& options, const std::string& key,
                             const std::vector<std::string>& choices) const {
  declare(options, key, choices.at(0));
  const auto [section, name] = locate_term(options, key);
  return section.choice(name, choices);
}

const std::vector<std::string>& Protocol::terms() const { return record_->terms; }
const Json& Protocol::changes() const { return record_->changes; }

void Protocol::add_change(const std::string& key, const Json& value) const {
  record_->changes[key] = value;
}

}  // namespace deft
