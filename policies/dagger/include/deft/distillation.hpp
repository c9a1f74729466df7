#pragma once

#include <deft/training.hpp>

namespace deft {

inline constexpr std::size_t max_teachers = 64;

/// Trains one student on the tasks and demos of all `teachers`, each a POLICY as `read_policy`
/// takes it, and scores it. `settings.recipe` is one of the trainer dagger's, or a file; the task
/// and the trainer are not read. With `settings.resume`, or the options.json of a student's run as
/// the recipe, give no teachers.
TrainingResult distill(const Catalog& catalog, const std::vector<std::string>& teachers,
                       TrainingSettings settings);

}  // namespace deft
