#pragma once

#include <deft/json.hpp>
#include <string>

namespace deft::cli {

/// A result as indented text for people: rates as percentages, each with its interval beside it.
std::string to_text(const Json& result);

}  // namespace deft::cli
