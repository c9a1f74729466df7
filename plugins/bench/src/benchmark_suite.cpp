#include <fmt/format.h>

#include <deft/services/benchmark_suite.hpp>
#include <nlohmann/json.hpp>

namespace deft {

std::string format_benchmark_suite(const Json& result) {
  std::string steps;
  std::string others;
  for (const Json& row : result["suite"]) {
    const auto number = [&row](const char* key) { return row[key].get<double>(); };
    const std::string input = row["input"];
    if (row.contains("env_steps_per_s")) {
      steps +=
          fmt::format("| {} | {:.0f} | {:.0f} | {:.0f} |\n", input, number("physics_steps_per_s"),
                      number("env_steps_per_s"), number("peak_memory_mb"));
    } else {
      others += fmt::format("| {} | {} | {:.3f} | {:.3f} | {:.0f} |\n",
                            row["feature"].get<std::string>(), input, number("command_seconds"),
                            number("library_seconds"), number("peak_memory_mb"));
    }
  }
  if (!others.empty())
    others.insert(
        0,
        "| Feature | Input | Command, s | Library, s | Peak memory, MB |\n|---|---|---|---|---|\n");
  if (!steps.empty())
    steps.insert(0,
                 "| Task, backend, environments | Physics steps/s | Environment steps/s | Peak "
                 "memory, MB |\n|---|---|---|---|\n");
  return others + (others.empty() || steps.empty() ? "" : "\n") + steps;
}

}  // namespace deft
