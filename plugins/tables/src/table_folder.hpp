// What the tables share: a folder of cells that were all made alike, and that can be continued.
#pragma once

#include <deft/table.hpp>
#include <functional>

namespace deft {

class TableFolder {
 public:
  struct Defaults {
    double minutes = 0;  ///< 0 if the table trains nothing unless asked to.
    int episodes = 256;
    const char* headline = "success_rate";   ///< The figure that every cell has.
    Json protocol_changes = Json::object();  ///< With which every cell is trained and scored.
  };

  /// Throws InputError if the folder's cells were made on other terms.
  TableFolder(const std::string& name, const TableSettings& settings, const Defaults& defaults);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] bool stopped() const { return settings_.stop != nullptr && *settings_.stop; }

  /// Calls `run` to start or continue a cell's run, unless it is scored or the table is stopped.
  void train(const std::string& cell, TrainingSettings training,
             const std::function<void(const TrainingSettings&)>& run) const;
  /// Scores a policy for a cell, likewise. `changes` are "key=value".
  void score(const Catalog& catalog, const std::string& cell, const std::string& policy,
             const std::vector<std::string>& changes) const;
  /// The cell's eval.json; null if it has none yet.
  [[nodiscard]] Json read(const std::string& cell) const;
  /// The terms, to which a table adds its cells.
  [[nodiscard]] Json header() const;

 private:
  std::string name_;
  const TableSettings& settings_;
  double minutes_;
  int episodes_;
  const char* headline_;
  std::vector<std::string> protocol_changes_;
  Path path_;
};

/// A rate and its interval; "-" if the cell lacks it.
std::string percentage(const Json& cell, const std::string& key, int interval_digits = 0);

}  // namespace deft
