#include "run_record.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/inputs.hpp>
#include <deft/trained_policy.hpp>
#include <deft/trainer.hpp>

namespace deft {
namespace {

constexpr double max_minutes = 1e7;
constexpr const char* default_trainer = "ppo";
constexpr std::uint64_t max_steps = std::uint64_t{1} << 60U;
constexpr std::array run_terms{"task", "trainer", "physics", "seed", "steps", "minutes"};

RunRecord stored_record(const TrainingSettings& settings, const TensorFile& checkpoint) {
  RunRecord record;
  try {
    const Json& run = checkpoint.description.at("run");
    run.get_to(record);
    if (run.contains("restart"))
      record.restart = {run.at("restart").at("seconds"), run.at("restart").at("steps")};
  } catch (const Json::exception& error) {
    throw InputError(
        fmt::format("{}: its description is incomplete: {}", checkpoint.source, error.what()));
  }
  if (!settings.task.empty() && settings.task != record.task) {
    throw InputError(fmt::format("{}: this run trains '{}', not '{}'", settings.resume.string(),
                                 record.task, settings.task));
  }
  if (!settings.out.empty()) throw InputError("a resumed run stays in its folder; leave out --out");
  return record;
}

void set_budget(RunRecord& record, double minutes, std::int64_t steps) {
  record.budget_seconds = minutes > 0 ? record.seconds + 60 * minutes : 0;
  record.budget_steps = steps > 0 ? record.steps + steps : 0;
}

/// Options::integer is too narrow for seeds and steps.
std::uint64_t read_count(const Options& run, const std::string& key) {
  const Json value = run.json().value(key, Json(0));
  if (!value.is_number_unsigned() && !(value.is_number_integer() && value >= 0))
    run.fail(key, fmt::format("expected a whole number from 0 up, found {:.60}", value.dump()));
  return value;
}

/// The recipe of a new run. Which it is depends on the task and the trainer, which a file may name.
Options new_options(const Catalog& catalog, const TrainingSettings& settings) {
  if (!settings.options.is_null()) return Options(settings.options);
  Options run;
  if (std::error_code absent; std::filesystem::is_regular_file(settings.recipe, absent))
    run = Options(read_recipe_file(settings.recipe), settings.recipe).section("run");
  const std::string task = settings.task.empty() ? run.text("task", "") : settings.task;
  if (task.empty())
    throw InputError("name a task to train (see `deft list`), or a run to --resume");
  const std::string trainer = settings.trainer.empty() ? default_trainer : settings.trainer;
  if (task == several_tasks)
    return load_recipe(catalog, Trainer::kind, run.text("trainer", trainer), settings.recipe);
  const std::string usual = ships_recipe(catalog, task, trainer) ? trainer : "fast";
  return load_recipe(catalog, task, settings.recipe.empty() ? usual : settings.recipe);
}

RunPlan new_plan(const Catalog& catalog, const TrainingSettings& settings) {
  Options options = new_options(catalog, settings);
  options.set(settings.settings);
  const Options run = options.section("run");
  const auto named = [&](const std::string& given, const char* key, const char* fallback) {
    return given.empty() ? run.text(key, fallback) : given;
  };
  RunRecord record{.task = named(settings.task, "task", ""),
                   .trainer = named(settings.trainer, "trainer", default_trainer),
                   .physics = run.text("physics", "simd"),
                   .seed = settings.seed.value_or(read_count(run, "seed"))};
  const auto steps = static_cast<std::int64_t>(std::min(read_count(run, "steps"), max_steps));
  std::ignore = run.number("minutes", 0, {0, max_minutes});
  const double minutes = run.json().at("minutes");
  if (minutes > 0 && steps > 0) run.fail("steps", "give the budget as either minutes or steps");
  set_budget(record, minutes > 0 || steps > 0 ? minutes : default_training_minutes, steps);
  return {record, options};
}

RunPlan resumed_plan(const Catalog& catalog, const TrainingSettings& settings,
                     const TensorFile& checkpoint) {
  const RunRecord record = stored_record(settings, checkpoint);
  Json stored = record.options;
  if (option_at(stored, "run.origins").is_object()) anchor_inputs(catalog, stored, settings.resume);
  Options options(stored, settings.resume.string());
  options.set(settings.settings);
  for (const char* term : run_terms) {
    if (!option_at(tree_of(settings.settings), std::string("run.") + term).is_null())
      options.section("run").fail(term, "it is read only when a run starts");
  }
  return {record, options};
}

}  // namespace

Json RunRecord::describe() const {
  Json description = *this;
  description["restart"] = {{"seconds", restart.seconds}, {"steps", restart.steps}};
  return description;
}

void RunRecord::put_terms(Json& run) const {
  run.update({{"task", task},
              {"trainer", trainer},
              {"physics", physics},
              {"seed", seed},
              {"steps", budget_steps},
              {"minutes", budget_seconds / 60}});
}

RunPlan plan_run(const Catalog& catalog, const TrainingSettings& settings,
                 const TensorFile* checkpoint) {
  if (!(settings.minutes >= 0 && settings.minutes <= max_minutes) || settings.steps < 0 ||
      (settings.minutes > 0 && settings.steps > 0)) {
    throw InputError("give the budget as a positive number of either minutes or steps");
  }
  RunPlan plan = checkpoint != nullptr ? resumed_plan(catalog, settings, *checkpoint)
                                       : new_plan(catalog, settings);
  if (!settings.physics.empty()) plan.record.physics = settings.physics;
  if (settings.minutes > 0 || settings.steps > 0)
    set_budget(plan.record, settings.minutes, settings.steps);
  const Options run = plan.options.section("run");
  for (const char* key : run_terms) run.ignore(key);
  for (const char* key : {"origins", "gains"}) run.ignore(key);
  return plan;
}

}  // namespace deft
