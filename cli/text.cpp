#include "text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace deft::cli {
namespace {

constexpr std::string_view interval_suffix = "_ci95";

std::string number(const std::string& key, double value) {
  const bool proportion = key.contains("_rate") && key != "target_rate" && key != "action_rate";
  if (proportion) return fmt::format("{:.1f}%", 100 * value);
  return std::abs(value) >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

std::string inline_value(const std::string& key, const Json& value) {
  if (value.is_null()) return "-";
  if (value.is_boolean()) return value ? "yes" : "no";
  if (value.is_number_float()) return number(key, value);
  if (value.is_string()) {
    std::string text = value;
    std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, '?');
    return text;
  }
  if (value.is_structured() && value.empty()) return "none";
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [name, item] : value.items()) {
    if (name.ends_with(interval_suffix)) continue;
    const std::string text = inline_value(value.is_array() ? key : name, item);
    const std::string part = item.is_array() && !item.empty() ? "[" + text + "]" : text;
    parts.push_back(value.is_array() ? part : fmt::format("{} {}", name, part));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

void append(std::string& text, const Json& object, int indent) {
  std::size_t width = 0;
  for (const auto& item : object.items()) {
    if (!item.key().ends_with(interval_suffix)) width = std::max(width, item.key().size());
  }
  for (const auto& [key, value] : object.items()) {
    if (key.ends_with(interval_suffix)) continue;
    const std::string label = inline_value("", key);
    if (value.is_object() && !value.empty() &&
        (indent == 0 || std::any_of(value.begin(), value.end(), std::mem_fn(&Json::is_object)))) {
      text += fmt::format("{:{}}{}\n", "", indent, label);
      append(text, value, indent + 2);
      continue;
    }
    if (value.is_array() && !value.empty() && value.front().is_object()) {
      text += fmt::format("{:{}}{}\n", "", indent, label);
      for (const Json& item : value)
        text += fmt::format("{:{}}{}\n", "", indent + 2, inline_value(key, item));
      continue;
    }
    text += fmt::format("{:{}}{:{}}  {}", "", indent, label, width, inline_value(key, value));
    if (const Json interval = object.value(key + std::string(interval_suffix), Json());
        interval.is_array()) {
      text += fmt::format("  (95%: {} to {})", number(key, interval[0]), number(key, interval[1]));
    }
    text += "\n";
  }
}

}  // namespace

std::string to_text(const Json& result) {
  std::string text;
  append(text, result, 0);
  return text;
}

}  // namespace deft::cli
