#include "judge.hpp"

#include <deft/solid.hpp>
#include <deft/statistics.hpp>
#include <nlohmann/json.hpp>

namespace deft::tracking {
namespace {

constexpr int reach_window = 15;  // Steps either side of the reference's first contact.
constexpr float reach_distance = 0.02F;
constexpr float most_disturbance = 0.03F;
constexpr float least_lift = 0.02F;
constexpr float stray_distance = 0.08F;
constexpr float stray_angle = radians(60);

int tips_near(const Episode& episode, const State& state) {
  const Pose& object = state.objects[workcell::object].pose;
  return static_cast<int>(
      std::ranges::count_if(episode.anatomy().hand.fingers, [&](const Finger& finger) {
        return distance(episode.clip->scene.objects[workcell::object],
                        object.to_local(state.links[finger.tip].pose.position))
                   .distance < reach_distance;
      }));
}

void add_stages(const std::vector<const Json*>& episodes, Json& summary) {
  for (const auto& [name, key] : {std::pair{"reach_rate", "reached"},
                                  {"grasp_rate", "grasped"},
                                  {"success_rate", "strict"},
                                  {"success_rate_relaxed", "relaxed"}}) {
    const auto passed = std::ranges::count_if(episodes, [key](const Json* episode) {
      return episode->at(key) && !episode->at("faulted");
    });
    add_rate(summary, name, static_cast<int>(passed), static_cast<int>(episodes.size()));
  }
}

}  // namespace

void Judge::begin(const State& state) {
  *this = {};
  start_ = state.objects[workcell::object].pose.position;
}

void Judge::feel(const Episode& episode, const State& state) {
  touching_ = 0;
  grip_force_ = 0;
  for (const Contact& contact : state.contacts) {
    const int link = std::max(contact.first.link, contact.second.link);
    if (link < 0 || std::max(contact.first.object, contact.second.object) != workcell::object)
      continue;
    grip_force_ += contact.force.dot(contact.normal);
    if (const int finger = episode.anatomy().finger_of_link[link]; finger >= 0)
      touching_ |= 1U << finger;
  }
}

void Judge::watch(const Episode& episode, const State& state) {
  const Scene& scene = episode.clip->scene;
  const Object& object = scene.objects[workcell::object];
  const Pose& at = state.objects[workcell::object].pose;
  const Pose& wanted = episode.ahead(0).object.pose;
  position_error_ = (at.position - wanted.position).norm();
  angle_error_ = episode.clip->angle(at.orientation, wanted.orientation);
  strayed_ = strayed_ || position_error_ >= stray_distance || angle_error_ >= stray_angle;
  feel(episode, state);

  const int contact = std::max(episode.start, episode.track->first_contact());
  reached_ = reached_ ||
             (std::abs(episode.frame - contact) <= reach_window &&
              (at.position - start_).norm() < most_disturbance && tips_near(episode, state) >= 2);
  // The search for the lowest point is spared while the table still carries some of the weight.
  const bool aloft = pinching() && std::ranges::none_of(state.contacts, [](const Contact& touch) {
                       return touch.first.link < 0 && touch.second.link < 0;
                     });
  grasped_ = grasped_ || (aloft && lowest_point(object, at) >= workcell::table_height + least_lift);
  if (grasped_ && aloft) {
    const float pad = scene.robot.links[episode.anatomy().hand.fingers[0].pad].friction;
    needed_grip_ = episode.conditions.mass * scene.gravity.norm() /
                   (episode.conditions.friction_scale * (pad + object.friction) / 2);
    grip_sum_ += grip_force_;
    ++held_steps_;
  }
  const int past_end = episode.frame - episode.track->last();
  if (past_end == 0 || past_end == final_hold) end_error_ = std::max(end_error_, position_error_);
  finished_ = past_end >= final_hold;
}

const char* Judge::stage() const {
  if (strayed_) return "Lost";
  if (grasped_) return "Grasped";
  return reached_ ? "Reached" : "Approaching";
}

void Judge::report(Json& episode) const {
  episode.update({{"reached", reached_},
                  {"grasped", grasped_},
                  {"strict", succeeded()},
                  {"relaxed", ended_within(relaxed_tolerance)}});
  if (finished_) episode["end_error_m"] = end_error_;
  if (held_steps_ == 0) return;
  episode["grip_force_n"] = grip_sum_ / static_cast<float>(held_steps_);
  episode["grip_over_need"] = grip_sum_ / static_cast<float>(held_steps_) / needed_grip_;
}

void Judge::summarize(const std::vector<Json>& episodes, Json& summary) {
  std::vector<const Json*> all;
  std::map<std::string, std::vector<const Json*>> by_demo;
  for (const Json& episode : episodes)
    by_demo[episode["demo"]].push_back(all.emplace_back(&episode));
  add_stages(all, summary);
  for (const std::string key : {"end_error_m", "grip_force_n", "grip_over_need"}) {
    std::vector<double> values;
    for (const Json& episode : episodes) {
      if (episode.contains(key)) values.push_back(episode[key]);
    }
    summary["median_" + key] = median_of(values);
  }
  for (const auto& [name, own] : by_demo) {
    Json entry = {{"episodes", own.size()}};
    add_stages(own, entry);
    summary["per_demo"][name] = entry;
  }
}

}  // namespace deft::tracking
