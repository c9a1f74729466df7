#include "numbers.hpp"

#include <charconv>
#include <cmath>

namespace deft::cli {
namespace {

/// As CLI11's validators, it returns the cause of a refusal and may rewrite `text`.
template <class Number>
std::string check_plain(std::string& text) {
  const char* const end = text.data() + text.size();
  Number value = 0;
  const auto [stop, error] =
      std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, value);
  if (error == std::errc::result_out_of_range) return text + " is out of range";
  if (error != std::errc() || stop != end || !std::isfinite(static_cast<double>(value))) {
    const char* whole = std::is_signed_v<Number> ? "a whole number such as 1500"
                                                 : "a whole number from 0 up, such as 1500";
    return std::string("expected ") +
           (std::is_integral_v<Number> ? whole : "a number such as 1.5") + ", found '" + text + "'";
  }
  if constexpr (std::is_integral_v<Number>) text = std::to_string(value);
  return {};
}

}  // namespace

void require_plain_numbers(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    const std::string name = option->get_type_name();
    const std::string type = name.substr(0, name.find(':'));
    if (type == "FLOAT") option->transform(CLI::Validator(check_plain<double>, ""));
    if (type == "INT") option->transform(CLI::Validator(check_plain<std::int64_t>, ""));
    if (type == "UINT") option->transform(CLI::Validator(check_plain<std::uint64_t>, ""));
  }
  for (CLI::App* command : app.get_subcommands({})) require_plain_numbers(*command);
}

}  // namespace deft::cli
