#include <deft/solid.hpp>

#include "paper.hpp"

namespace deft::tracking::paper {
namespace {

constexpr int horizon = 5;

void put_zeros(Recorder& out, std::string_view name, std::size_t size) {
  std::ranges::fill(out.field(name, size), 0);
}

/// A field of one `size`-value entry for each of the next frames.
template <class Put>
void put_future(const Episode& episode, Recorder& out, std::string_view name, std::size_t size,
                Put put) {
  Recorder entries(out.field(name, horizon * size));
  for (int ahead = 1; ahead <= horizon; ++ahead) put(episode.ahead(ahead), entries);
}

}  // namespace

void observe_motion(const HandStep& now, Recorder& out) {
  const Anatomy& anatomy = now.anatomy();
  const TrackFrame& next = now.episode.ahead(1);
  const BodyState wrist = now.wrist();
  const auto joints = now.joints().subspan(anatomy.arm_joints);

  out.put("hand_joints", joints);
  std::ranges::transform(joints, out.field("hand_cosines", joints.size()).begin(),
                         [](float angle) { return std::cos(angle); });
  std::ranges::transform(joints, out.field("hand_sines", joints.size()).begin(),
                         [](float angle) { return std::sin(angle); });
  put_zeros(out, "reserved_wrist_position", 3);
  out.put("wrist_orientation", wrist.pose.orientation);
  out.put("wrist_velocity", wrist.velocity);
  out.put("wrist_angular_velocity", wrist.angular_velocity);

  out.put("wrist_position_error", Vec3(next.wrist.pose.position - wrist.pose.position));
  out.put("target_wrist_velocity", next.wrist.velocity);
  out.put("wrist_velocity_error", Vec3(next.wrist.velocity - wrist.velocity));
  out.put("target_wrist_orientation", next.wrist.pose.orientation);
  out.put("wrist_orientation_error",
          next.wrist.pose.orientation * wrist.pose.orientation.conjugate());
  out.put("target_wrist_angular_velocity", next.wrist.angular_velocity);
  out.put("wrist_angular_velocity_error",
          Vec3(next.wrist.angular_velocity - wrist.angular_velocity));

  const std::size_t count = anatomy.keypoints.size();
  const auto link = [&](int k) -> const BodyState& { return now.link(anatomy.keypoints[k].link); };
  auto errors = out.vectors("keypoint_errors", count);
  for (int k = 0; k < errors.cols(); ++k)
    errors.col(k) = next.keypoints.col(k) - link(k).pose.position;
  out.vectors("target_keypoint_velocities", count) = next.keypoint_velocities;
  auto lags = out.vectors("keypoint_velocity_errors", count);
  for (int k = 0; k < lags.cols(); ++k)
    lags.col(k) = next.keypoint_velocities.col(k) - link(k).velocity;

  out.put("target_object_position", next.object.pose.position);
  out.put("target_object_orientation", next.object.pose.orientation);
}

void observe_touch(const HandStep& now, std::span<const float> touch, Recorder& out) {
  out.put("touch", touch);
  put_zeros(out, "reserved_contact_positions", 3 * now.anatomy().hand.fingers.size());
}

void observe(const HandStep& now, Recorder& out) {
  observe_motion(now, out);
  out.put("target_tip_distances",
          std::span(now.episode.ahead(1).tip_distances.data(), now.anatomy().hand.fingers.size()));
  out.put("shape_code", now.episode.clip->shape_code);
  observe_touch(now, now.senses.touch(now.anatomy()), out);
  const Pose seen = now.senses.object_pose();
  out.put("sensed_object_position", seen.position);
  out.put("sensed_object_orientation", seen.orientation);
}

void observe_privileged(const HandStep& now, Recorder& out) {
  const Episode& episode = now.episode;
  const Anatomy& anatomy = episode.anatomy();
  const BodyState& object = now.state.objects[workcell::object];
  const std::size_t fingers = anatomy.hand.fingers.size();

  out.put("hand_joint_velocities",
          anatomy.own(now.state.joint_velocities).subspan(anatomy.arm_joints));
  out.put("friction_scale", episode.conditions.friction_scale);
  out.put("mass", episode.conditions.mass);
  out.put("center_offset", episode.conditions.center_offset);
  out.put("object_position", object.pose.position);
  out.put("object_orientation", object.pose.orientation);
  out.put("object_velocity", object.velocity);
  out.put("object_angular_velocity", object.angular_velocity);

  put_future(episode, out, "future_positions", 3,
             [](const TrackFrame& frame, Recorder& to) { to.put("", frame.object.pose.position); });
  put_future(episode, out, "future_orientations", 4, [](const TrackFrame& frame, Recorder& to) {
    to.put("", frame.object.pose.orientation);
  });
  put_future(episode, out, "future_velocities", 3,
             [](const TrackFrame& frame, Recorder& to) { to.put("", frame.object.velocity); });
  put_future(
      episode, out, "future_angular_velocities", 3,
      [](const TrackFrame& frame, Recorder& to) { to.put("", frame.object.angular_velocity); });
  put_future(episode, out, "future_tip_distances", fingers,
             [fingers](const TrackFrame& frame, Recorder& to) {
               to.put("", std::span(frame.tip_distances.data(), fingers));
             });

  const BodyState& target = episode.ahead(1).object;
  out.put("object_position_error", Vec3(target.pose.position - object.pose.position));
  out.put("object_orientation_error",
          target.pose.orientation * object.pose.orientation.conjugate());
  out.put("object_velocity_error", Vec3(target.velocity - object.velocity));
  out.put("object_angular_velocity_error", Vec3(target.angular_velocity - object.angular_velocity));
  std::ranges::transform(anatomy.hand.fingers, out.field("tip_distances", fingers).begin(),
                         [&](const Finger& finger) {
                           return distance(episode.clip->object(),
                                           object.pose.to_local(now.link(finger.tip).pose.position))
                               .distance;
                         });
}

}  // namespace deft::tracking::paper
