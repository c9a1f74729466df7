#pragma once

#include <deft/env.hpp>

namespace deft {

/// The option that lists a student's tasks, each as {"task": NAME, "options": {...}}.
inline constexpr const char* student_tasks_key = "tasks";

/// One Env with the scenes of all those tasks: scene n belongs to task n modulo their number, so
/// that each has the same share of a batch. The options beside the list overlay each task's own.
std::shared_ptr<Env> make_student_tasks(const Env::Context& context);

}  // namespace deft
