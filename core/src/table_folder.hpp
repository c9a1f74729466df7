// What the tables share: a folder of cells that were all made alike, and that can be continued.
#pragma once

#include <deft/table.hpp>
#include <functional>

namespace deft {

class TableFolder {
 public:
  /// `minutes` is the table's own default. Throws InputError if the folder's cells were made on
  /// other terms.
  TableFolder(const std::string& name, const TableSettings& settings, double minutes);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] bool stopped() const { return settings_.stop != nullptr && *settings_.stop; }

  /// Calls `run` to start or continue a cell's run, unless it is scored or the table is stopped.
  void train(const std::string& cell, TrainingSettings training,
             const std::function<void(const TrainingSettings&)>& run) const;
  /// The cell's eval.json; null if it has none yet.
  [[nodiscard]] Json read(const std::string& cell) const;
  /// The terms, to which a table adds its cells.
  [[nodiscard]] Json header() const;

 private:
  std::string name_;
  const TableSettings& settings_;
  double minutes_;
  Path path_;
};

/// A rate and its interval; "-" if the cell lacks it.
std::string percentage(const Json& cell, const std::string& key);

}  // namespace deft
