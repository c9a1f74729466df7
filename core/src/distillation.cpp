#include <fmt/format.h>

#include <deft/distillation.hpp>
#include <deft/error.hpp>
#include <deft/trained_policy.hpp>
#include <deft/trainer.hpp>

#include "student_tasks.hpp"

namespace deft {

TrainingResult distill(const Catalog& catalog, const std::vector<std::string>& teachers,
                       TrainingSettings settings) {
  if (!settings.resume.empty()) {
    if (!teachers.empty()) throw InputError("a resumed run keeps its teachers; name none");
    return train(catalog, settings);
  }
  if (teachers.empty() || teachers.size() > max_teachers) {
    throw InputError(
        fmt::format("name from 1 to {} teachers to distill, or a run to resume", max_teachers));
  }
  settings.trainer = "dagger";
  Json options = load_recipe(catalog.data_directory(Trainer::kind, settings.trainer),
                             settings.recipe.empty() ? "fast" : settings.recipe)
                     .json();
  if (!options.contains("student")) options["student"] = Json::object();
  options.erase(student_tasks_key);  // A run's options.json lists them, and is a recipe too.
  Json names = Json::array();
  for (const std::string& teacher : teachers) {
    const TensorFile file = read_policy(catalog, teacher);
    const Json own = file.description.value("options", Json::object());
    const Json interval = own.value("decision_interval", Json(1));
    if (own.contains("student"))
      throw InputError(file.source + ": this is a student; name the teacher that it came from");
    if (*options.emplace("decision_interval", Json(interval)).first != interval)
      throw InputError(file.source + ": its decision_interval differs from the other teachers'");
    const std::string task =
        file.description.value("task", Json()).is_string() ? file.description["task"] : "";
    options[student_tasks_key].push_back({{"task", task}, {"options", own}});
    settings.task = names.empty() || settings.task == task ? task : several_tasks;
    // The run may be resumed from another folder.
    const bool by_path = std::filesystem::exists(teacher) &&
                         std::filesystem::path(file.source).string().starts_with(teacher);
    names.push_back(by_path ? std::filesystem::canonical(teacher).string() : teacher);
  }
  Options merged(options, settings.recipe.empty() ? "fast" : settings.recipe);
  merged.merge({{settings.trainer, {{"teachers", names}}}}, "the teachers");
  settings.options = merged.json();
  return train(catalog, settings);
}

}  // namespace deft
