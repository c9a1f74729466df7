#pragma once

#include <deft/files.hpp>
#include <string>
#include <vector>

namespace deft {

/// A .csv file of numbers under a line of headings, as programs and spreadsheets save it.
class NumberTable {
 public:
  /// Throws InputError that names the file, the line and the cause.
  explicit NumberTable(const Path& file);

  /// Case does not matter. Throws InputError if the column is missing, or has a cell that is not a
  /// finite number.
  [[nodiscard]] std::vector<double> column(const std::string& heading) const;
  /// The cells as they are. Throws InputError if the column is missing.
  [[nodiscard]] std::vector<std::string> text_column(const std::string& heading) const;
  /// Throws InputError about a row of the columns.
  [[noreturn]] void fail(std::size_t row, const std::string& cause) const;

 private:
  std::string source_;
  std::vector<std::string> headings_;
  std::vector<std::vector<std::string>> rows_;
  std::vector<int> lines_;
};

}  // namespace deft
