#pragma once

#include <deft/catalog.hpp>
#include <functional>

namespace deft::bench {

/// One feature on one input, by both interfaces.
struct Case {
  std::string feature;
  std::string input;
  /// The program's. OUT stands for a path that is free; it may be followed by an extension.
  std::vector<std::string> arguments;
  /// The same through the library. Empty if the command itself reports the library's rates.
  std::function<void(const Path& out)> call{};
  std::function<void()> write_input{};
};

/// Their inputs go in `folder`. `catalog` must outlive them.
std::vector<Case> all_cases(const Catalog& catalog, const Path& folder);

}  // namespace deft::bench
