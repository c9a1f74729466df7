#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/evaluation.hpp>
#include <deft/table.hpp>
#include <deft/threads.hpp>

#include "run_folder.hpp"

namespace deft {
namespace {

namespace fs = std::filesystem;

constexpr std::array dexx_tasks{"pick_up",          "peg_insertion",       "tool_use",
                                "in_hand_rotation", "in_hand_translation", "handover"};
constexpr std::array dexx_trainers{"ppo", "dapg", "maniptrans", "replay"};

Path cell_folder(const Path& out, const std::string& task, const std::string& trainer) {
  return out / fmt::format("{}-{}", task, trainer);
}

/// Cells can be compared only if they were all made alike.
void claim_table(const Path& out, const TableSettings& settings) {
  const Json terms = {{"version", 1},
                      {"minutes", settings.minutes},
                      {"threads", thread_count()},
                      {"episodes", settings.episodes},
                      {"seed", settings.seed},
                      {"settings", settings.settings}};
  const Path file = out / "table.json";
  if (!fs::exists(file)) {
    if (fs::exists(out) && !fs::is_empty(out))
      throw InputError(
          fmt::format("{}: already exists and is not a table; choose another --out", out.string()));
    write_json(RunFolder::claim(out, "") / file.filename(), terms);
  }
  const Json stored = read_json(file);
  for (const auto& [key, value] : terms.items()) {
    if (const Json found = stored.contains(key) ? stored[key] : Json(); found != value) {
      throw InputError(fmt::format(
          "{}: its cells were made with {} {}, not {}; give the same, or choose another --out",
          file.string(), key, found.dump(), value.dump()));
    }
  }
}

void make_cell(const Catalog& catalog, const TableSettings& settings, const Path& out,
               const std::string& task, const std::string& trainer) {
  const Path folder = cell_folder(out, task, trainer);
  if (fs::exists(folder / "eval.json")) return;
  TrainingSettings cell{.task = task,
                        .settings = settings.settings,
                        .trainer = trainer,
                        .seed = settings.seed,
                        .progress = settings.progress,
                        .stop = settings.stop};
  cell.settings.push_back(fmt::format("run.closing_episodes={}", settings.episodes));
  if (fs::exists(RunFolder::checkpoint_in(folder))) {
    cell.resume = folder;
  } else {
    cell.out = folder;
    cell.minutes = settings.minutes;
  }
  train(catalog, cell);
}

Json read_cells(const Path& out) {
  Json table = {{"rows", Json::object()}, {"average", Json::object()}};
  for (const char* trainer : dexx_trainers) {
    double sum = 0;
    std::size_t count = 0;
    for (const char* task : dexx_tasks) {
      const Path file = cell_folder(out, task, trainer) / "eval.json";
      if (!fs::exists(file)) continue;
      const Json& cell = table["rows"][task][trainer] = read_json(file);
      if (!cell.contains("success_rate") || !cell["success_rate"].is_number())
        throw InputError(file.string() +
                         ": it has no success_rate; delete it to score that cell again");
      sum += cell["success_rate"].get<double>();
      ++count;
    }
    if (count == dexx_tasks.size()) table["average"][trainer] = sum / static_cast<double>(count);
  }
  return table;
}

std::string percentage(const Json& cell, const std::string& key) {
  if (!cell.contains(key)) return "-";
  std::string text = fmt::format("{:.1f}", 100 * cell[key].get<double>());
  if (const Json interval = cell.value(key + "_ci95", Json()); interval.is_array())
    text += fmt::format(" ({:.0f}-{:.0f})", 100 * interval.at(0).get<double>(),
                        100 * interval.at(1).get<double>());
  return text;
}

}  // namespace

Json make_dexx_table(const Catalog& catalog, const TableSettings& settings) {
  const std::vector<std::string> all(dexx_tasks.begin(), dexx_tasks.end());
  for (const std::string& task : settings.tasks) index_of("task", task, all);
  if (!(settings.minutes > 0) || settings.episodes < 1 || settings.episodes > max_episodes)
    throw InputError(fmt::format(
        "a table needs a positive number of minutes, and from 1 to {} episodes", max_episodes));
  const std::vector<std::string>& tasks = settings.tasks.empty() ? all : settings.tasks;
  // A misspelt option must not become one of the table's terms.
  Task::from_recipe(catalog, tasks.front(), "fast", settings.settings);
  const Path out =
      settings.out.empty() ? Path("runs") / fmt::format("dexx-{}", settings.minutes) : settings.out;
  claim_table(out, settings);

  const auto stopped = [&settings] { return settings.stop != nullptr && *settings.stop; };
  for (const std::string& task : tasks) {
    for (const char* trainer : dexx_trainers) {
      if (!stopped()) make_cell(catalog, settings, out, task, trainer);
    }
  }
  Json table = {{"table", "dexx"},           {"out", out.string()}, {"minutes", settings.minutes},
                {"threads", thread_count()}, {"physics", "bullet"}, {"episodes", settings.episodes},
                {"interrupted", stopped()}};
  table.update(read_cells(out));
  write_file(out / "table.md", format_dexx_table(table));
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
