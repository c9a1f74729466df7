#include <fmt/format.h>

#include <deft/distillation.hpp>
#include <deft/error.hpp>
#include <deft/evaluation.hpp>
#include <deft/trained_policy.hpp>

#include "table_folder.hpp"

namespace deft {
namespace {

struct Ablation {
  std::string name;
  std::string recipe;
  std::vector<std::string> settings;
};

std::vector<Ablation> ablations() {
  return {{"full", "fast", {}},
          {"depth_image", "image", {}},
          {"no_touch", "fast", {"student.touch=none"}},
          {"binary_touch", "fast", {"student.touch=binary"}},
          {"vector_touch", "fast", {"student.touch=vector"}},
          {"no_vision", "fast", {"student.vision=none"}},
          {"proprioception", "fast", {"student.vision=none", "student.touch=none"}}};
}

/// A body, a head, a beak and a tail, facing along y.
Json duck(double length) {
  const auto scaled = [length](double x, double y, double z) {
    return Json{length * x, length * y, length * z};
  };
  const auto capsule = [length](const Json& from, const Json& to, double radius) {
    return Json{{"from", from}, {"to", to}, {"radius", length * radius}};
  };
  return {{"shapes",
           {{{"box", scaled(0.62, 0.85, 0.45)}, {"radius", 0.16 * length}},
            capsule(scaled(0, 0.2, 0.36), scaled(0, 0.22, 0.4), 0.19),
            capsule(scaled(0, 0.35, 0.38), scaled(0, 0.45, 0.38), 0.05),
            capsule(scaled(0, -0.3, 0.1), scaled(0, -0.42, 0.22), 0.08)}}};
}

/// What stands in for the 5 cm cube of the demo cube_lift.
Json unseen_objects() {
  return {{"training_cube", {{"box", {0.05, 0.05, 0.05}}}},
          {"thin_box", {{"box", {0.03, 0.05, 0.05}}}},
          {"square_box", {{"box", {0.065, 0.065, 0.04}}}},
          {"big_duck", duck(0.09)},
          {"small_duck", duck(0.06)}};
}

void score_objects(const Catalog& catalog, const TableFolder& folder) {
  const Json objects = unseen_objects();
  for (const auto& [name, object] : objects.items())
    folder.score(catalog, name, folder.path() / "full",
                 {R"(demos=["cube_lift"])", "object=" + object.dump()});
}

}  // namespace

Json make_ablation_table(const Catalog& catalog, const TableSettings& settings) {
  std::vector<std::string> rows = names_of(ablations());
  for (const std::string& row : settings.rows) index_of("row", row, rows);
  // At the standard 1 cm, a student hardly needs to see.
  std::vector<std::string> asked{"misplacement=0.03"};
  asked.insert(asked.end(), settings.settings.begin(), settings.settings.end());
  const Json departures = Task::from_recipe(catalog, "pick_up", "fast", asked).protocol().changes();
  const TableFolder folder("ablations", settings, {.minutes = 5, .protocol_changes = departures});
  folder.train("teacher", {.task = "pick_up"},
               [&](const TrainingSettings& cell) { train(catalog, cell); });
  const std::vector<std::string> teacher{(folder.path() / "teacher").string()};
  for (const auto& [name, recipe, changes] : ablations()) {
    if (!settings.rows.empty() && !std::ranges::contains(settings.rows, name)) continue;
    folder.train(name, {.recipe = recipe, .settings = changes}, [&](const TrainingSettings& cell) {
      distill(catalog, cell.resume.empty() ? teacher : std::vector<std::string>{}, cell);
    });
    if (name == "full") score_objects(catalog, folder);
  }

  Json table = folder.header();
  rows.insert(rows.begin(), "teacher");
  const Json objects = unseen_objects();
  for (const auto& object : objects.items()) rows.push_back(object.key());
  for (const std::string& row : rows) {
    if (const Json cell = folder.read(row); !cell.is_null()) table["rows"][row] = cell;
  }
  write_file(folder.path() / "table.md", format_ablation_table(table));
  return table;
}

std::string format_ablation_table(const Json& table) {
  std::string text = "| Row | Grasp | Strict | Relaxed |\n|---|---|---|---|\n";
  for (const auto& [name, cell] : table["rows"].items()) {
    text += fmt::format("| `{}` | {} | {} | {} |\n", name, percentage(cell, "grasp_rate"),
                        percentage(cell, "success_rate"), percentage(cell, "success_rate_relaxed"));
  }
  return text;
}

}  // namespace deft
