#include "hot3d_files.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <deft/services/number_table.hpp>
#include <ranges>
#include <sstream>

#include "inputs.hpp"

namespace deft::capture {
namespace {

constexpr Bounds timestamps{0, 9e18};  // ns

std::int64_t time_in(const NumberTable& table, std::size_t row, double cell) {
  if (!(cell >= timestamps.low && cell <= timestamps.high))
    table.fail(row, "its timestamp is out of range");
  return std::llround(cell);
}

}  // namespace

std::map<std::string, Track> read_objects(const Path& file) {
  const NumberTable table(file);
  std::vector<std::vector<double>> columns;
  for (const char* heading : {"object_uid", "timestamp[ns]", "t_wo_x[m]", "t_wo_y[m]", "t_wo_z[m]",
                              "q_wo_w", "q_wo_x", "q_wo_y", "q_wo_z"})
    columns.push_back(table.column(heading));
  std::map<std::string, Track> objects;
  for (std::size_t row = 0; row < columns[0].size(); ++row) {
    const auto at = [&](int column) { return static_cast<float>(columns[column][row]); };
    const Quat turn(at(5), at(6), at(7), at(8));
    if (!(std::abs(turn.norm() - 1) <= 0.01F)) table.fail(row, "its quaternion's length is not 1");
    objects[fmt::format("{:.0f}", columns[0][row])][time_in(table, row, columns[1][row])] = {
        {at(2), at(3), at(4)}, turn.normalized()};
  }
  if (objects.empty()) throw InputError(file.string() + ": it has no poses");
  return objects;
}

std::set<std::int64_t> read_failed_times(const Path& file) {
  const NumberTable table(file);
  const std::vector<double> times = table.column("timestamp[ns]");
  std::set<std::int64_t> failed;
  for (const auto [row, cell] : std::views::enumerate(table.text_column("mask"))) {
    const std::string word = boost::to_lower_copy(cell);
    if (word != "true" && word != "false") table.fail(row, "its mask is neither True nor False");
    if (word == "false") failed.insert(time_in(table, row, times[row]));
  }
  return failed;
}

Hands read_hands(const Path& file, const UmeTrackHand& model) {
  std::istringstream lines(read_file(file));
  Hands hands;
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    const std::string place = fmt::format("{}, line {}", file.string(), ++number);
    if (line.find_first_not_of(" \r") == std::string::npos) continue;
    about(place, [&] {
      const Json json = parse_json(line, place);
      const Entry root(json, "");
      std::ignore = root["timestamp_ns"].number(timestamps);
      auto& pair = hands[json["timestamp_ns"].get<std::int64_t>()];
      for (const int side : {0, 1}) {
        if (const std::string key = std::to_string(side); root["hand_poses"].has(key))
          pair[side] = model.points(root["hand_poses"][key], side == 0);
      }
    });
  }
  if (hands.empty()) throw InputError(file.string() + ": it has no poses");
  return hands;
}

}  // namespace deft::capture
