// Whether a task can learn from a demo. Each check throws InputError that names the demo's file.
#pragma once

#include <deft/tracking/rule.hpp>

namespace deft::tracking {

/// What can be seen before the meshes are prepared. `hands` is the number that it must have.
void screen_demo(const Demo& demo, const TaskSpec& spec, int hands);

/// Whether the object rises so far that a policy could pass the Grasp stage.
bool lifts(const Demo& demo);
/// It must lift, and each hand must put two fingertips on the object.
void require_pick_up(const Clip& clip);

/// Refuses a demo that a robot would pass by standing still, the task's own rule included.
void require_effort(const Clip& clip, const Rule& rule);

}  // namespace deft::tracking
