#pragma once

#include <CLI/CLI.hpp>

namespace deft::cli {

/// Makes every numeric flag of `app` and its commands take plain decimal numbers only. CLI11 by
/// itself reads "1,5" as 15, "010" as 8 and "nan" as within any range.
void require_plain_numbers(CLI::App& app);

}  // namespace deft::cli
