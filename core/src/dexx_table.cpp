#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/task.hpp>

#include "table_folder.hpp"

namespace deft {
namespace {

constexpr std::array dexx_tasks{"pick_up",          "peg_insertion",       "tool_use",
                                "in_hand_rotation", "in_hand_translation", "handover"};
constexpr std::array dexx_trainers{"ppo", "dapg", "maniptrans", "replay"};

}  // namespace

Json make_dexx_table(const Catalog& catalog, const TableSettings& settings) {
  const std::vector<std::string> all(dexx_tasks.begin(), dexx_tasks.end());
  for (const std::string& task : settings.rows) index_of("task", task, all);
  const std::vector<std::string>& tasks = settings.rows.empty() ? all : settings.rows;
  // A misspelt option must not become one of the table's terms.
  Task::from_recipe(catalog, tasks.front(), "fast", settings.settings);
  const TableFolder folder("dexx", settings, {.minutes = 3});
  for (const std::string& task : tasks) {
    for (const char* trainer : dexx_trainers) {
      folder.train(task + "-" + trainer, {.task = task, .trainer = trainer},
                   [&](const TrainingSettings& cell) { train(catalog, cell); });
    }
  }

  Json table = folder.header();
  table["average"] = Json::object();
  for (const char* trainer : dexx_trainers) {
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
      "| Task | Reach | Grasp | Manipulation | Success | DAPG | ManipTrans | Replay |\n"
      "|---|---|---|---|---|---|---|---|\n";
  for (const char* task : dexx_tasks) {
    const Json row = table["rows"].value(task, Json::object());
    text += fmt::format("| `{}` |", task);
    for (const char* stage : {"reach_rate", "grasp_rate", "manipulation_rate"})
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
