#include <deft/solid.hpp>
#include <deft/statistics.hpp>
#include <deft/tracking/judge.hpp>
#include <nlohmann/json.hpp>
#include <ranges>

namespace deft::tracking {
namespace {

constexpr int reach_window = 15;  // Steps either side of the reference's first contact.
constexpr float reach_distance = 0.02F;
constexpr float most_disturbance = 0.03F;

int tips_near(const Episode& episode, const State& state) {
  const Pose& object = state.objects[workcell::object].pose;
  return static_cast<int>(
      std::ranges::count_if(episode.anatomy().hand.fingers, [&](const Finger& finger) {
        return distance(episode.clip->object(),
                        object.to_local(episode.anatomy().link(state, finger.tip).pose.position))
                   .distance < reach_distance;
      }));
}

void add_stages(const std::vector<const Json*>& episodes, Json& summary) {
  for (const auto& [name, key] : {std::pair{"reach_rate", "reached"},
                                  {"grasp_rate", "grasped"},
                                  {"manipulation_rate", "manipulated"},
                                  {"success_rate", "strict"},
                                  {"success_rate_relaxed", "relaxed"}}) {
    WeightedRate rate;
    bool asked = false;
    for (const Json* episode : episodes) {
      if (episode->at(key).is_null()) continue;
      asked = true;
      rate.add(episode->at(key) && !episode->at("faulted"), episode->value("weight", 1.0));
    }
    if (asked) {
      rate.add_to(summary, name);
    } else {
      summary[name] = nullptr;
    }
  }
}

}  // namespace

void Judge::begin(const Episode& episode, const State& state) {
  now_ = {};
  const Clip& clip = *episode.clip;
  errors_.assign(clip.bodies.size(), {});
  const bool in_hand =
      clip.needs_grasp ? episode.start >= clip.lift_frame : clip.demo.starts_in_hand;
  past_ = {.start = state.objects[workcell::object].pose.position,
           .needs_grasp = clip.needs_grasp,
           .reached = in_hand,
           .grasped = in_hand};
  rule_->begin(episode);
}

void Judge::read_contacts(const Episode& episode, const State& state) {
  now_.grips = {};
  now_.supported = false;
  for (const Contact& contact : state.contacts) {
    if (contact.first.object != workcell::object && contact.second.object != workcell::object)
      continue;
    const int link = std::max(contact.first.link, contact.second.link);
    now_.supported = now_.supported || link < 0;
    for (const auto [limb, grip] : std::views::zip(episode.clip->limbs, now_.grips)) {
      const int own = link - limb.first_link;
      if (own < 0 || own >= std::ssize(limb.finger_of_link)) continue;
      grip.in_contact = true;
      grip.force += contact.force.dot(contact.normal);
      if (const int finger = limb.finger_of_link[own]; finger >= 0) grip.fingers |= 1U << finger;
    }
  }
}

void Judge::measure_errors(const Episode& episode, const State& state) {
  now_.worst = {};
  for (int index = 0; index < std::ssize(errors_); ++index) {
    const TrackedBody& body = episode.clip->bodies[index];
    const Pose& at = state.objects[body.object].pose;
    const Pose& wanted = episode.wanted_pose(index);
    const Error error = errors_[index] = {(at.position - wanted.position).norm(),
                                          body.angle(at.orientation, wanted.orientation)};
    now_.worst = {std::max(error.position, position_error()), std::max(error.angle, angle_error())};
  }
}

std::optional<float> Judge::grasp_force(Motion motion) const {
  const auto& [first, second] = now_.grips;
  if (supported()) return std::nullopt;
  if (motion == Motion::pick_up)
    return first.pinching() ? std::optional(first.force) : std::nullopt;
  // Two hands may oppose each other as a thumb and a finger do.
  if (first.pinching() || second.pinching() || (first.in_contact && second.in_contact))
    return first.force + second.force;
  return std::nullopt;
}

void Judge::watch(const Episode& episode, const State& state) {
  const Object& object = episode.clip->object();
  const Pose& at = state.objects[workcell::object].pose;
  measure_errors(episode, state);
  past_.strayed =
      past_.strayed || position_error() >= stray_distance || angle_error() >= stray_angle;
  read_contacts(episode, state);

  const int contact = std::max(episode.start, episode.track().first_contact());
  past_.reached = past_.reached || (std::abs(episode.frame - contact) <= reach_window &&
                                    (at.position - past_.start).norm() < most_disturbance &&
                                    tips_near(episode, state) >= 2);
  const std::optional<float> held = grasp_force(episode.clip->motion);
  past_.grasped = past_.grasped ||
                  (held && lowest_point(object, at) >= episode.clip->table_height() + least_lift);
  if (past_.grasped && held) {
    const float pad = episode.anatomy().robot.links[episode.anatomy().hand.fingers[0].pad].friction;
    past_.needed_grip = episode.conditions.mass * episode.clip->scene.gravity.norm() /
                        (episode.conditions.friction_scale * (pad + object.friction) / 2);
    past_.grip_sum += *held;
    ++past_.held_steps;
  }

  now_.status = rule_->watch(episode, *this, state);
  const int past_end = episode.frame - episode.track().last();
  const bool ending = past_end == 0 || past_end == final_hold;
  if (ending) past_.end_error = std::max(past_.end_error, position_error());
  past_.rule_failed = past_.rule_failed || rule_status().broken || (ending && !rule_status().met);
  past_.finished = past_end >= final_hold;
}

const char* Judge::stage() const {
  if (past_.strayed) return "Lost";
  if (past_.rule_failed) return "Failed";
  if (succeeded()) return "Succeeded";
  if (past_.grasped) return "Grasped";
  return past_.reached ? "Reached" : "Approaching";
}

void Judge::report(Json& episode) const {
  Json measures = Json::object();
  if (past_.finished) {
    measures["end_error_m"] = past_.end_error;
    rule_->report(measures);
  }
  if (past_.held_steps > 0) {
    const float force = past_.grip_sum / static_cast<float>(past_.held_steps);
    measures.update({{"grip_force_n", force}, {"grip_over_need", force / past_.needed_grip}});
  }
  episode.update({{"reached", past_.reached},
                  {"grasped", past_.needs_grasp ? Json(past_.grasped) : Json()},
                  {"manipulated", manipulated()},
                  {"strict", succeeded()},
                  {"relaxed", succeeded_relaxed()},
                  {"measures", measures}});
}

void Judge::summarize(const std::vector<Json>& episodes, Json& summary) {
  std::vector<const Json*> all;
  std::map<std::string, std::vector<const Json*>> by_demo;
  for (const Json& episode : episodes)
    by_demo[episode["demo"]].push_back(all.emplace_back(&episode));
  add_stages(all, summary);
  std::map<std::string, std::vector<double>> measures;
  for (const Json& episode : episodes) {
    for (const auto& [name, value] : episode["measures"].items()) measures[name].push_back(value);
  }
  for (const auto& [name, values] : measures) summary["median_" + name] = median_of(values);
  for (const auto& [name, own] : by_demo) {
    Json entry = {{"episodes", own.size()}};
    add_stages(own, entry);
    summary["per_demo"][name] = entry;
  }
}

}  // namespace deft::tracking
