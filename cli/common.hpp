#pragma once

#include <CLI/CLI.hpp>
#include <deft/catalog.hpp>
#include <deft/progress.hpp>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "text.hpp"

namespace deft::cli {

/// What every command accepts.
struct Common {
  std::uint64_t seed = 0;
  bool seed_given = false;
  int threads = 0;
  std::vector<std::string> settings;
  std::vector<Path> plugin_path;
  bool json = false;
};

struct Invocation {
  const Common& common;
  const Catalog& catalog;
  Progress progress;
};

/// Adds a command whose `run` returns what is printed, if anything.
/// A result with "passed": false exits with 1.
CLI::App& add_command(CLI::App& parent, const std::string& name, const std::string& description,
                      std::function<Json(const Invocation&)> run,
                      std::string (*format)(const Json&) = to_text);

/// For commands that have no options to --set.
void reject_settings(const std::vector<std::string>& settings);

/// Flags that stand for a task's options: --robot, --condition and --demo.
class TaskFlags {
 public:
  void add_robot(CLI::App& command);
  void add_condition(CLI::App& command);
  void add_demo(CLI::App& command);
  /// The flags as "key=value", followed by those of --set.
  [[nodiscard]] std::vector<std::string> settings(const Common& common) const;

 private:
  std::string robot_;
  std::string condition_;
  std::vector<std::string> demos_;
};

void add_list(CLI::App& app);
void add_train(CLI::App& app);
void add_distill(CLI::App& app);
void add_export(CLI::App& app);
void add_calibrate(CLI::App& app);
void add_eval(CLI::App& app);
void add_play(CLI::App& app);
void add_retarget(CLI::App& app);
void add_reconstruct(CLI::App& app);
void add_import(CLI::App& app);
void add_bench(CLI::App& app);
void add_table(CLI::App& app);
void add_check(CLI::App& app);
void add_new(CLI::App& app);

}  // namespace deft::cli
