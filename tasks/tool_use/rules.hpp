#pragma once

#include <deft/tracking/judge.hpp>

namespace deft::tracking {

std::unique_ptr<Rule> make_wipe_rule(const Clip& clip, const Tool& tool);
std::unique_ptr<Rule> make_strike_rule(const Clip& clip, const Tool& tool);

/// Whether a contact is between the tool's working part and object `other` of the scene.
inline bool works_on(const Tool& tool, int other, const Contact& contact, const State& state) {
  if (!std::ranges::is_permutation(std::array{contact.first.object, contact.second.object},
                                   std::array{workcell::object, other}))
    return false;
  const Vec3 point = state.objects[workcell::object].pose.to_local(contact.position);
  return distance(Shape::capsule(tool.ends[0], tool.ends[1], tool.radius), point).distance <= 0;
}

}  // namespace deft::tracking
