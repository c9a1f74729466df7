#pragma once

#include <deft/env.hpp>

namespace deft {

/// The option that lists a student's tasks, each as {"task": NAME, "options": {...}}.
inline constexpr const char* student_tasks_key = "tasks";

/// One Env with the scenes of all those tasks, one after another, so that every demo has the same
/// share of a batch. The options beside the list overlay each task's own.
std::shared_ptr<Env> make_student_tasks(const Env::Context& context);

/// A tree of options, followed by those of any tasks that it lists.
std::vector<Json*> option_trees(Json& options);

}  // namespace deft
