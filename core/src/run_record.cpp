#include "run_record.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>

namespace deft {
namespace {

constexpr double max_minutes = 1e7;

RunRecord stored_record(const TrainingSettings& settings, const TensorFile& checkpoint) {
  RunRecord record;
  try {
    checkpoint.description.at("run").get_to(record);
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

}  // namespace

RunRecord open_record(const TrainingSettings& settings, const TensorFile* checkpoint) {
  if (!(settings.minutes >= 0 && settings.minutes <= max_minutes) || settings.steps < 0 ||
      (settings.minutes > 0 && settings.steps > 0)) {
    throw InputError("give the budget as a positive number of either minutes or steps");
  }
  RunRecord record = checkpoint != nullptr
                         ? stored_record(settings, *checkpoint)
                         : RunRecord{.task = settings.task,
                                     .trainer = settings.trainer,
                                     .physics = "simd",
                                     .seed = settings.seed,
                                     .budget_seconds = 60 * default_training_minutes};
  if (!settings.physics.empty()) record.physics = settings.physics;
  if (settings.minutes > 0 || settings.steps > 0) {
    record.budget_seconds = settings.minutes > 0 ? record.seconds + 60 * settings.minutes : 0;
    record.budget_steps = settings.steps > 0 ? record.steps + settings.steps : 0;
  }
  return record;
}

}  // namespace deft
