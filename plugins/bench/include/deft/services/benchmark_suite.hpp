#pragma once

#include <deft/files.hpp>
#include <deft/plugin.hpp>
#include <deft/progress.hpp>

namespace deft {

/// Times every feature on a small and a large input. The plugin is "suite".
class BenchmarkSuite {
 public:
  using Context = PluginContext;
  static constexpr std::string_view kind = "benchmark";

  struct Settings {
    Path program;                         ///< The `deft` whose commands are timed.
    std::vector<std::string> features{};  ///< By default, all.
    Progress progress{};
  };

  virtual ~BenchmarkSuite() = default;
  /// The result's "suite" has a row for each feature and input: the command's seconds and peak
  /// memory, and either the library's seconds or its steps per second.
  [[nodiscard]] virtual Json run(const Settings& settings) const = 0;
};

/// That result as Markdown tables.
std::string format_benchmark_suite(const Json& result);

}  // namespace deft

#define DEFT_BENCHMARK_SUITE(name, Class) DEFT_EXPORT(benchmark, BenchmarkSuite, name, Class)
