#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <charconv>
#include <cmath>
#include <deft/error.hpp>
#include <deft/services/number_table.hpp>
#include <sstream>

namespace deft {
namespace {

/// Comments, and the line with which Excel names its separator.
bool is_remark(std::string_view line) { return line.starts_with('#') || line.starts_with("sep="); }

std::ptrdiff_t filled(const std::vector<std::string>& cells) {
  return std::ssize(cells) - std::ranges::count(cells, "");
}

/// Whichever of those in use the last line has, since titles come before a table.
char separator_of(const std::string& text) {
  const std::size_t last = text.find_last_of("0123456789");
  const std::size_t start = text.rfind('\n', last) + 1;
  const std::string line = boost::trim_copy(text.substr(start, text.find('\n', last) - start));
  for (const char mark : {';', '\t', '|'}) {
    if (line.contains(mark)) return mark;
  }
  return ',';
}

}  // namespace

NumberTable::NumberTable(const Path& file) : source_(file.string()) {
  constexpr std::size_t max_bytes = std::size_t{64} << 20U;
  std::string text = read_text(file, max_bytes);
  if (text.find('\0') != std::string::npos)
    throw InputError(source_ + ": not UTF-8 text; save it as that");
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  const char mark = separator_of(text);
  // Where the comma is the decimal mark, spreadsheets separate with semicolons or tabs.
  if (mark != ',') std::ranges::replace(text, ',', '.');
  const boost::escaped_list_separator<char> separator("", std::string(1, mark), "\"");
  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (headings_.empty() && is_remark(line)) continue;
    std::vector<std::string> cells;
    for (const std::string& cell : boost::tokenizer(line, separator))
      cells.push_back(boost::trim_copy(cell));
    if (filled(cells) == 0) continue;
    const bool after_title = rows_.empty() && filled(headings_) == 1 && filled(cells) > 1;
    if (headings_.empty() || after_title) {
      headings_ = cells;
      for (std::string& heading : headings_) boost::to_lower(heading);
      continue;
    }
    lines_.push_back(number);
    if (cells.size() != headings_.size())
      fail(rows_.size(), fmt::format("{} cells under {} headings", cells.size(), headings_.size()));
    rows_.push_back(std::move(cells));
  }
}

std::vector<std::string> NumberTable::text_column(const std::string& heading) const {
  const std::string wanted = boost::to_lower_copy(heading);
  if (const auto count = std::ranges::count(headings_, wanted); count != 1) {
    throw InputError(
        fmt::format("{}: it needs one column '{}', and has {}; its headings are {:.200}", source_,
                    heading, count, boost::join(headings_, ", ")));
  }
  const int index = index_of("column", wanted, headings_);
  std::vector<std::string> cells;
  cells.reserve(rows_.size());
  for (const std::vector<std::string>& row : rows_) cells.push_back(row[index]);
  return cells;
}

std::vector<double> NumberTable::column(const std::string& heading) const {
  const std::vector<std::string> cells = text_column(heading);
  std::vector<double> values(rows_.size());
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const std::string& cell = cells[row];
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), values[row]);
    if (error != std::errc() || end != cell.data() + cell.size() || !std::isfinite(values[row]))
      fail(row, fmt::format("{} is '{:.40}', not a finite number", heading, cell));
  }
  return values;
}

void NumberTable::fail(std::size_t row, const std::string& cause) const {
  throw InputError(fmt::format("{}, line {}: {}", source_, lines_[row], cause));
}

}  // namespace deft
