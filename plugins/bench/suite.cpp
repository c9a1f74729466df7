#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <child.hpp>
#include <deft/error.hpp>
#include <deft/scratch.hpp>
#include <deft/services/benchmark_suite.hpp>
#include <deft/threads.hpp>
#include <nlohmann/json.hpp>
#include <optional>

#include "cases.hpp"

namespace deft::bench {
namespace {

/// Points the mesh cache at an empty folder while it lives, for this process and its children.
class ColdCache {
 public:
  explicit ColdCache(const Path& folder) {
    if (const char* own = std::getenv(variable)) before_ = own;
    setenv(variable, folder.c_str(), 1);
  }
  ColdCache(const ColdCache&) = delete;
  ColdCache& operator=(const ColdCache&) = delete;
  ~ColdCache() { before_ ? setenv(variable, before_->c_str(), 1) : unsetenv(variable); }

 private:
  static constexpr const char* variable = "DEFT_CACHE";
  std::optional<std::string> before_;
};

/// Adds the command's time and peak memory to `row`, and returns what it printed.
Json time_command(const std::vector<std::string>& arguments, const Path& folder, Json& row) {
  const Stopwatch clock;
  const int process =
      start_child(arguments, {.output = folder / "printed", .errors = folder / "notes"});
  int status = 0;
  rusage usage{};
  wait4(process, &status, 0, &usage);
  row["command_seconds"] = clock.seconds();
  row["peak_memory_mb"] = static_cast<double>(usage.ru_maxrss) / 1024;
  if (status != 0)
    throw std::runtime_error(
        fmt::format("`deft {}` failed: {}", arguments[1], read_file(folder / "notes")));
  return read_json(folder / "printed");
}

std::vector<Case> chosen(std::vector<Case> cases, const std::vector<std::string>& features) {
  std::vector<std::string> known;
  for (const Case& one : cases) {
    if (known.empty() || known.back() != one.feature) known.push_back(one.feature);
  }
  for (const std::string& feature : features) index_of("feature", feature, known);
  std::erase_if(cases, [&](const Case& one) {
    return !features.empty() && !std::ranges::contains(features, one.feature);
  });
  return cases;
}

class Suite : public BenchmarkSuite {
 public:
  explicit Suite(const Context& context) : catalog_(context.catalog) {}

  [[nodiscard]] Json run(const Settings& settings) const override {
    const Scratch inputs(std::filesystem::temp_directory_path());
    const std::vector<Case> cases = chosen(all_cases(catalog_, inputs.path()), settings.features);
    Json rows = Json::array();
    // All the commands come first, since a child's peak memory starts at its parent's.
    for (const bool by_command : {true, false}) {
      for (std::size_t index = 0; index < cases.size(); ++index) {
        const Case& one = cases[index];
        settings.progress.update(by_command ? "timing commands" : "timing the library",
                                 static_cast<double>(index) / static_cast<double>(cases.size()),
                                 one.feature);
        const Scratch own(inputs.path());
        std::optional<ColdCache> cache;
        if (one.feature == "meshes") cache.emplace(own.path());
        if (by_command) {
          rows.push_back(command_row(settings.program, one, own.path()));
        } else if (one.call) {
          const Stopwatch clock;
          one.call(own.path() / "out");
          rows[index]["library_seconds"] = clock.seconds();
        }
      }
    }
    return {{"threads", thread_count()}, {"suite", rows}};
  }

 private:
  static Json command_row(const Path& program, const Case& one, const Path& folder) {
    if (one.write_input) one.write_input();
    std::vector<std::string> arguments{program};
    for (const std::string& argument : one.arguments)
      arguments.push_back(argument.starts_with("OUT") ? (folder / argument).string() : argument);
    arguments.insert(arguments.end(), {"--json", "--threads", std::to_string(thread_count())});
    Json row = {{"feature", one.feature}, {"input", one.input}};
    const Json printed = time_command(arguments, folder, row);
    for (const char* rate : {"physics_steps_per_s", "env_steps_per_s"}) {
      if (!one.call) row[rate] = printed.at(rate);
    }
    return row;
  }

  const Catalog& catalog_;
};

}  // namespace
}  // namespace deft::bench

DEFT_BENCHMARK_SUITE(suite, deft::bench::Suite);
