#include <ranges>

#include "paper.hpp"

namespace deft::tracking::paper {
namespace {

constexpr int final_frames = 10;

/// The five fingertips, then levels 1 and 2.
constexpr int groups = human_fingers + 2;
constexpr std::array<float, groups> sharpness{100, 90, 80, 60, 60, 50, 40};
constexpr std::array<std::string_view, groups> absolute_names{
    "thumb_tip", "index_tip", "middle_tip", "ring_tip", "pinky_tip", "level_1", "level_2"};
constexpr std::array<std::string_view, groups> relative_names{
    "relative_thumb_tip", "relative_index_tip", "relative_middle_tip", "relative_ring_tip",
    "relative_pinky_tip", "relative_level_1",   "relative_level_2"};

float matching(const Vec3& velocity, const Vec3& wanted) {
  return std::exp(-(velocity - wanted).cwiseAbs().mean());
}

/// Compares the keypoints after mapping the reference's by `correction`.
void track_keypoints(const HandStep& now, const Pose& correction,
                     const std::array<std::string_view, groups>& names, Recorder& terms) {
  const Anatomy& anatomy = now.anatomy();
  std::array<float, groups> sums{};
  std::array<float, groups> counts{};
  for (int k = 0; const Keypoint& keypoint : anatomy.keypoints) {
    const Vec3 wanted = now.episode.ahead(0).keypoints.col(k++);
    const int finger = anatomy.finger_of_link[keypoint.link];
    const bool tip = keypoint.link == anatomy.hand.fingers[finger].tip;
    if (!tip && keypoint.level == 0) continue;
    const int group = tip ? finger : human_fingers + keypoint.level - 1;
    sums[group] += (now.link(keypoint.link).pose.position - correction * wanted).norm();
    ++counts[group];
  }
  for (int group = 0; group < groups; ++group)
    terms.put(names[group],
              counts[group] > 0 ? std::exp(-sharpness[group] * sums[group] / counts[group]) : 0);
}

void track_hand(const HandStep& now, Recorder& terms) {
  const Anatomy& anatomy = now.anatomy();
  const TrackFrame& frame = now.episode.ahead(0);
  const BodyState wrist = now.wrist();
  const float error = (wrist.pose.position - frame.wrist.pose.position).norm();
  terms.put("wrist_position",
            std::exp(-40 * error) + 0.25F * std::exp(-20 * error) + 0.5F * std::exp(-5 * error));
  terms.put("wrist_rotation",
            std::exp(-wrist.pose.orientation.angularDistance(frame.wrist.pose.orientation)));
  terms.put("wrist_velocity", matching(wrist.velocity, frame.wrist.velocity));
  terms.put("wrist_angular_velocity",
            matching(wrist.angular_velocity, frame.wrist.angular_velocity));
  track_keypoints(now, {}, absolute_names, terms);
  track_keypoints(now, wrist.pose * frame.wrist.pose.inverse(), relative_names, terms);
  float lag = 0;
  for (const auto [k, keypoint] : std::views::enumerate(anatomy.keypoints))
    lag += (now.link(keypoint.link).velocity - frame.keypoint_velocities.col(k)).cwiseAbs().mean();
  terms.put("keypoint_velocity", std::exp(-lag / static_cast<float>(anatomy.keypoints.size())));
}

/// The force and slip of a finger count while the reference has it on the object.
void shape_contact(const HandStep& now, Recorder& terms) {
  const TrackFrame& frame = now.episode.ahead(0);
  float force = 0;
  float slip = 0;
  float nearest = unlimited;
  for (const auto [index, finger] : std::views::enumerate(now.anatomy().hand.fingers)) {
    const float gate = 1 - ramp(frame.tip_distances[index], 0.005F, 0.015F);
    force += gate * now.senses.true_touch(now.anatomy())[index];
    slip += gate *
            (now.link(finger.tip).velocity - now.state.objects[workcell::object].velocity).norm();
    nearest = std::min(nearest, std::abs(frame.tip_distances[index]));
  }
  terms.put("fingertip_force", std::exp(-1 / (force + 1e-5F)));
  terms.put("approach", 1 / (1 + 5 * nearest));
  terms.put("no_slip", std::exp(-2 * slip));
}

void score_ending(const HandStep& now, Recorder& terms) {
  const Track& track = now.episode.track();
  const Pose& object = now.state.objects[workcell::object].pose;
  const Pose& end = track[track.last()].object.pose;
  const float share =
      ramp(static_cast<float>(now.episode.frame - track.last() - 1), -final_frames, 0);
  float nearest = unlimited;
  for (int back = 0; back < final_frames; ++back)
    nearest = std::min(nearest,
                       (object.position - track[track.last() - back].object.pose.position).norm());
  terms.put("final_position", share * std::exp(-15 * (object.position - end.position).norm()));
  terms.put("final_rotation",
            share * std::exp(-3 * object.orientation.angularDistance(end.orientation)));
  terms.put("final_approach", share * std::exp(-15 * nearest));
}

}  // namespace

float arm_dip(const HandStep& now) {
  float lowest = unlimited;
  const Robot& robot = now.anatomy().robot;
  for (int link = 0; link < now.anatomy().hand.palm; ++link) {
    if (robot.links[link].joint >= 0) lowest = std::min(lowest, now.link(link).pose.position.z());
  }
  return now.episode.clip->table_height() + 0.05F - lowest;
}

void reward(const HandStep& now, ActionChange change, Recorder& terms) {
  const BodyState& object = now.state.objects[workcell::object];
  const BodyState& wanted = now.episode.ahead(0).object;
  track_hand(now, terms);
  terms.put("object_position",
            std::exp(-80 * (object.pose.position - wanted.pose.position).norm()));
  terms.put("object_rotation",
            std::exp(-4 * object.pose.orientation.angularDistance(wanted.pose.orientation)));
  terms.put("object_velocity", matching(object.velocity, wanted.velocity));
  terms.put("object_angular_velocity", matching(object.angular_velocity, wanted.angular_velocity));
  shape_contact(now, terms);
  terms.put("action_steadiness", std::exp(-0.05F * change.all));
  terms.put("arm_action_change", change.arm);
  const float dip = arm_dip(now);
  terms.put("arm_near_table", dip > 0 ? std::exp(10 * dip) : 0);
  score_ending(now, terms);
}

}  // namespace deft::tracking::paper
