#include <fmt/format.h>

#include <deft/distillation.hpp>
#include <deft/error.hpp>
#include <deft/observation_history.hpp>
#include <deft/trained_policy.hpp>
#include <deft/trainer.hpp>

namespace deft {
namespace {

/// A student practises where its teacher did, but for a biased pose sensor, which it does not have.
Json teachers_options(const Catalog& catalog, const TensorFile& file) {
  Options options(options_of_policy(catalog, file), file.source);
  if (Json changes = option_at(file.description, "training.protocol_changes");
      changes.is_object()) {
    changes.erase("condition");
    options.set(settings_of(changes));
  }
  return options.json();
}

}  // namespace

TrainingResult distill(const Catalog& catalog, const std::vector<std::string>& teachers,
                       TrainingSettings settings) {
  if (!settings.resume.empty()) {
    if (!teachers.empty()) throw InputError("a resumed run keeps its teachers; name none");
    return train(catalog, settings);
  }
  settings.trainer = "dagger";
  const std::string recipe = settings.recipe.empty() ? "fast" : settings.recipe;
  Json options = load_recipe(catalog, Trainer::kind, settings.trainer, recipe).json();
  // A run's options.json lists its tasks and teachers, and is a recipe too.
  if (teachers.empty() && options.contains(TaskMixture::key)) {
    settings.task.clear();
    settings.options = options;
    return train(catalog, settings);
  }
  if (teachers.empty() || teachers.size() > max_teachers) {
    throw InputError(
        fmt::format("name from 1 to {} teachers to distill, or a run to resume", max_teachers));
  }
  // A mixture stores the defaults of the sections that it is given.
  for (const char* section : {"student", "camera"}) {
    if (!options.contains(section)) options[section] = Json::object();
  }
  options.erase(TaskMixture::key);
  int history = 1;
  for (const std::string& teacher : teachers) {
    const TensorFile file = read_policy(catalog, teacher);
    const Json own = teachers_options(catalog, file);
    history =
        std::max(history, Options(own, file.source).integer(history_key, 1, {1, max_history}));
    const Json interval = own.value("decision_interval", Json(1));
    if (own.contains("student"))
      throw InputError(file.source + ": this is a student; name the teacher that it came from");
    if (*options.emplace("decision_interval", Json(interval)).first != interval)
      throw InputError(file.source + ": its decision_interval differs from the other teachers'");
    const std::string task =
        file.description.value("task", Json()).is_string() ? file.description["task"] : "";
    settings.task =
        !options.contains(TaskMixture::key) || settings.task == task ? task : several_tasks;
    options[TaskMixture::key].push_back({{"task", task}, {"options", own}});
  }
  // Each teacher takes its own part of the longest history. The student has it too, unless told.
  options[privileged_history_key] = history;
  options.emplace(history_key, history);
  Options merged(options, recipe);
  merged.merge({{settings.trainer, {{"teachers", teachers}}}}, "the teachers");
  settings.options = merged.json();
  return train(catalog, settings);
}

}  // namespace deft
