#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/trained_policy.hpp>

#include "table_folder.hpp"

namespace deft {
namespace {

constexpr const char* die_task = "die_reorientation";

struct DiceRow {
  std::string name;
  const char* published;  ///< DICE's commands per episode and drops.
};

std::vector<DiceRow> dice_rows() {
  return {{"nominal", "33.3, 9.7%"}, {"robust", "33.1, 9.5%"}, {"adverse", "23.5, 45.3%"}};
}

}  // namespace

Json make_dice_table(const Catalog& catalog, const TableSettings& settings) {
  const std::vector<std::string> all = names_of(dice_rows());
  for (const std::string& row : settings.rows) index_of("row", row, all);
  // A misspelt option must not become one of the table's terms.
  const bool trains = settings.minutes > 0;
  Json departures = Json::object();
  if (trains) {
    departures =
        Task::from_recipe(catalog, die_task, "fast", settings.settings).protocol().changes();
    departures.erase("condition");  // Each row has its own.
  } else {
    std::ignore = TrainedPolicy(catalog, read_policy(catalog, die_task), settings.settings);
  }
  const TableFolder folder(
      "dice", settings,
      {.episodes = 1000, .headline = "commands_per_episode", .protocol_changes = departures});
  // The run's closing evaluation is the nominal row.
  if (trains)
    folder.train("nominal", {.task = die_task},
                 [&](const TrainingSettings& cell) { train(catalog, cell); });
  for (const std::string& row : settings.rows.empty() ? all : settings.rows) {
    std::vector<std::string> changes = trains ? std::vector<std::string>{} : settings.settings;
    changes.push_back("condition=" + row);
    folder.score(catalog, row, trains ? folder.path() / "nominal" : die_task, changes);
  }

  Json table = folder.header();
  for (const std::string& row : all) {
    if (const Json cell = folder.read(row); !cell.is_null()) table["rows"][row] = cell;
  }
  write_file(folder.path() / "table.md", format_dice_table(table));
  return table;
}

std::string format_dice_table(const Json& table) {
  std::string text =
      "| Condition | Commands per episode | Drops, % | Median latency, s | DICE |\n"
      "|---|---|---|---|---|\n";
  for (const auto& [name, published] : dice_rows()) {
    if (!table["rows"].contains(name)) continue;
    const Json& cell = table["rows"][name];
    const auto figure = [](const Json& value, int digits) {
      return value.is_number() ? fmt::format("{:.{}f}", value.get<double>(), digits) : "-";
    };
    Json interval = cell.value("commands_per_episode_ci95", Json());  // Null for one episode.
    text += fmt::format("| `{}` | {} ({}-{}) | {} | {} | {} |\n", name,
                        figure(cell["commands_per_episode"], 1), figure(interval[0], 1),
                        figure(interval[1], 1), percentage(cell, "drop_rate", 1),
                        figure(cell.value("median_latency_s", Json()), 3), published);
  }
  return text;
}

}  // namespace deft
