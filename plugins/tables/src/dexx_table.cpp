#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/task.hpp>

#include "table_folder.hpp"

namespace deft {
namespace {

constexpr std::array dexx_tasks{"pick_up",          "peg_insertion",       "tool_use",
                                "in_hand_rotation", "in_hand_translation", "handover"};
constexpr std::array dexx_stages{"reach_rate", "grasp_rate", "manipulation_rate"};
constexpr std::array dexx_trainers{"ppo", "untrained", "dapg", "maniptrans", "replay"};

std::string action_space(const Catalog& catalog, const std::string& task, const char* trainer,
                         const TableSettings& settings) {
  Options recipe =
      load_recipe(catalog, task, ships_recipe(catalog, task, trainer) ? trainer : "fast");
  recipe.set(settings.settings);
  return recipe.text("interface", "");
}

}  // namespace

Json make_dexx_table(const Catalog& catalog, const TableSettings& settings) {
  const std::vector<std::string> all(dexx_tasks.begin(), dexx_tasks.end());
  for (const std::string& task : settings.rows) index_of("task", task, all);
  const std::vector<std::string>& tasks = settings.rows.empty() ? all : settings.rows;
  // A misspelt option must not become one of the table's terms.
  const Json departures =
      Task::from_recipe(catalog, tasks.front(), "fast", settings.settings).protocol().changes();
  const TableFolder folder("dexx", settings, {.minutes = 3, .protocol_changes = departures});
  for (const std::string& task : tasks) {
    for (const char* trainer : dexx_trainers) {
      folder.train(task + "-" + trainer, {.task = task, .trainer = trainer},
                   [&](const TrainingSettings& cell) { train(catalog, cell); });
    }
  }

  Json table = folder.header();
  table["average"] = Json::object();
  for (const char* trainer : dexx_trainers) {
    table["action_spaces"][trainer] = action_space(catalog, tasks.front(), trainer, settings);
    double sum = 0;
    std::size_t count = 0;
    for (const std::string& task : all) {
      const Json cell = folder.read(task + "-" + trainer);
      if (cell.is_null()) continue;
      table["rows"][task][trainer] = cell;
      sum += cell["success_rate"].get<double>();
      ++count;
    }
    if (count == all.size()) table["average"][trainer] = sum / static_cast<double>(count);
  }
  write_file(folder.path() / "table.md", format_dexx_table(table));
  return table;
}

std::string format_dexx_table(const Json& table) {
  std::string text =
      "| Task | Reach | Grasp | Manipulation | Success | Untrained | DAPG | ManipTrans | Replay |\n"
      "|---|---|---|---|---|---|---|---|---|\n| Action space |";
  const auto space_of = [&](const char* trainer) {
    return fmt::format(" `{}` |", table.at("action_spaces").at(trainer).get<std::string>());
  };
  for (std::size_t stage = 0; stage < dexx_stages.size(); ++stage) text += space_of("ppo");
  for (const char* trainer : dexx_trainers) text += space_of(trainer);
  text += "\n";
  for (const char* task : dexx_tasks) {
    const Json row = table["rows"].value(task, Json::object());
    text += fmt::format("| `{}` |", task);
    for (const char* stage : dexx_stages)
      text += fmt::format(" {} |", percentage(row.value("ppo", Json()), stage));
    for (const char* trainer : dexx_trainers)
      text += fmt::format(" {} |", percentage(row.value(trainer, Json()), "success_rate"));
    text += "\n";
  }
  text += "| Average | | | |";
  for (const char* trainer : dexx_trainers)
    text += fmt::format(" {} |", percentage(table["average"], trainer));
  return text + "\n";
}

}  // namespace deft
