#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace deft::test {

/// Sample files in tests/formats and tests/fuzz/findings start with one of these names and a dot.
std::vector<std::string> parser_names();

/// Gives the bytes to a parser as a user's file. Returns false if it refuses them with InputError;
/// any other exception is a fault, and is let through.
bool parse(const std::string& parser, std::string_view bytes);

}  // namespace deft::test
