#include <deft/services/arm.hpp>
#include <deft/solid.hpp>
#include <deft/tracking/track.hpp>
#include <ranges>

namespace deft::tracking {
namespace {

constexpr float contact_gap = 0.002F;  // m

Eigen::Matrix<float, Eigen::Dynamic, 6> inverse_jacobian(const Anatomy& anatomy,
                                                         const std::vector<Pose>& poses) {
  Vec3 middle = Vec3::Zero();
  for (const Finger& finger : anatomy.hand.fingers)
    middle += poses[finger.tip].position / anatomy.hand.fingers.size();
  constexpr float damping = 1e-3F;  // Bounds the motion near a singularity.
  return DampedLeastSquares(
             jacobian(anatomy.robot, poses, anatomy.hand.palm, middle).leftCols(anatomy.arm_joints),
             damping)
      .pseudoinverse();
}

void measure_fingers(const Object& object, const Anatomy& anatomy, const std::vector<Pose>& poses,
                     TrackFrame& frame) {
  const Pose& at = frame.object.pose;
  frame.squeeze.setZero(anatomy.finger_joints);
  for (const auto [index, finger] : std::views::enumerate(anatomy.hand.fingers)) {
    frame.tip_distances[index] = distance(object, at.to_local(poses[finger.tip].position)).distance;
    SurfaceDistance nearest{1};
    Vec3 point = poses[finger.tip].position;
    for (const Shape& shape : anatomy.robot.links[finger.pad].shapes) {
      for (const Vec3& corner : shape.corners()) {
        const auto [length, normal] = distance(object, at.to_local(poses[finger.pad] * corner));
        if (length - shape.radius >= nearest.distance) continue;
        nearest = {length - shape.radius, at.orientation * normal};
        point = poses[finger.pad] * corner;
      }
    }
    frame.pad_gaps[index] = nearest.distance;
    frame.normals.col(index) = frame.wrist.pose.orientation.conjugate() * nearest.normal;
    frame.squeeze -= jacobian(anatomy.robot, poses, finger.pad, point)
                         .topRightCorner(3, anatomy.finger_joints)
                         .transpose() *
                     nearest.normal;
  }
  for (const auto& [follower, leader, ratio, offset] : anatomy.robot.couplings) {
    if (std::min(follower, leader) >= anatomy.arm_joints)
      frame.squeeze[leader - anatomy.arm_joints] +=
          ratio * frame.squeeze[follower - anatomy.arm_joints];
  }
  for (int joint = 0; joint < anatomy.finger_joints; ++joint)
    frame.squeeze[joint] /= anatomy.robot.actuators[anatomy.arm_joints + joint].kp;
}

void set_velocity(BodyState& body, const Pose& before, const Pose& after, float rate) {
  body.velocity = rate * (after.position - before.position);
  body.angular_velocity =
      rate * rotation_vector(after.orientation * before.orientation.conjugate());
}

}  // namespace

Anatomy::Anatomy(const Limb& limb)
    : Limb(limb),
      hand(robot.hands.front()),
      arm_joints(static_cast<int>(joints_above(robot, hand.palm).size())),
      finger_joints(static_cast<int>(robot.joints.size()) - arm_joints),
      finger_of_link(robot.links.size(), -1),
      finger_of_joint(finger_joints) {
  for (const auto [index, finger] : std::views::enumerate(hand.fingers)) {
    for (int at = finger.tip; at != hand.palm; at = robot.links[at].parent) {
      finger_of_link[at] = index;
      if (const int joint = robot.links[at].joint; joint >= 0)
        finger_of_joint[joint - arm_joints] = index;
    }
    keypoints.insert(keypoints.end(), finger.keypoints.begin(), finger.keypoints.end());
  }
}

BodyState Anatomy::wrist(const State& state) const {
  const BodyState& palm = link(state, hand.palm);
  const Pose pose = palm.pose * hand.wrist;
  return {pose, palm.velocity_at(pose.position), palm.angular_velocity};
}

Track::Track(const Scene& scene, const Anatomy& anatomy, int hand, const Reference& reference,
             bool with_keypoints)
    : frames_(reference.frames()) {
  const Object& object = scene.objects[workcell::object];
  for (const auto [index, frame] : std::views::enumerate(frames_)) {
    frame.joints =
        reference.joints.row(index).segment(anatomy.first_joint, std::ssize(anatomy.robot.joints));
    frame.speeds = Values::Zero(frame.joints.size());
    frame.object.pose = reference.object[index];
    frame.lifted =
        lowest_point(object, frame.object.pose) >= workcell::table_top(scene) + least_lift;
    frame.holding = reference.holding(index, hand);
    const std::vector<Pose> poses = link_poses(anatomy.robot, frame.joints);
    frame.wrist.pose = poses[anatomy.hand.palm] * anatomy.hand.wrist;
    frame.inverse_jacobian = inverse_jacobian(anatomy, poses);
    measure_fingers(object, anatomy, poses, frame);
    frame.keypoints = frame.keypoint_velocities =
        Eigen::Matrix3Xf::Zero(3, with_keypoints ? std::ssize(anatomy.keypoints) : 0);
    for (int k = 0; k < frame.keypoints.cols(); ++k)
      frame.keypoints.col(k) = poses[anatomy.keypoints[k].link].position;
  }
  differentiate();
  while (grasp_ < last() && frames_[grasp_].holding < 1) ++grasp_;
  const auto fingers = std::ssize(anatomy.hand.fingers);
  while (first_contact_ < grasp_ &&
         frames_[first_contact_].pad_gaps.head(fingers).minCoeff() > contact_gap)
    ++first_contact_;
}

void Track::measure_opposition(int fingers) {
  // Minus the cosine between two pads' normals, from barely facing each other to a firm pinch.
  constexpr float barely = 0.1F;
  constexpr float firm = 0.5F;
  constexpr int closing_frames = 20;  // Whatever is lifted is grasped from this long before.
  for (int index = 0; index <= last(); ++index) {
    TrackFrame& frame = frames_[index];
    frame.opposition = frame.lifted || (*this)[index + closing_frames].lifted ? 1 : 0;
    for (int one = 0; one < fingers; ++one) {
      for (int other = 0; other < one; ++other) {
        const float facing = -frame.normals.col(one).dot(frame.normals.col(other));
        frame.opposition =
            std::max(frame.opposition,
                     pressing(frame, one) * pressing(frame, other) * ramp(facing, barely, firm));
      }
    }
  }
}

/// Central differences. Both ends are at rest.
void Track::differentiate() {
  constexpr float rate = demo_rate / 2;
  for (int index = 1; index < last(); ++index) {
    TrackFrame& frame = frames_[index];
    const TrackFrame& before = frames_[index - 1];
    const TrackFrame& after = frames_[index + 1];
    frame.speeds = rate * (after.joints - before.joints);
    frame.keypoint_velocities = rate * (after.keypoints - before.keypoints);
    set_velocity(frame.wrist, before.wrist.pose, after.wrist.pose, rate);
    set_velocity(frame.object, before.object.pose, after.object.pose, rate);
  }
}

}  // namespace deft::tracking
