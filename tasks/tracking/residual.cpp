// The fast recipe's interface: the reference is replayed with a squeeze, and the policy corrects
// it.
#include "interface.hpp"
#include "object_filter.hpp"

namespace deft::tracking {
namespace {

/// A command is aimed this many steps ahead: half of its own, and the mean delay.
constexpr int lead = 2;
constexpr int most_resting_readings = 24;
constexpr int wrist_actions = 6;

/// The wrist's axes. A left hand's are mirrored, so that one policy serves both hands.
class HandAxes {
 public:
  HandAxes(const Quat& wrist, bool left) : axes_(wrist), mirror_(1, left ? -1 : 1, 1) {}

  [[nodiscard]] Vec3 mirrored(const Vec3& local) const { return mirror_.cwiseProduct(local); }
  [[nodiscard]] Vec3 mirrored_turn(const Vec3& local) const {
    return mirror_.y() * mirrored(local);
  }
  [[nodiscard]] Vec3 vector(const Vec3& world) const { return mirrored(axes_.transpose() * world); }
  [[nodiscard]] Vec3 turn(const Vec3& world) const { return mirror_.y() * vector(world); }
  [[nodiscard]] Vec3 world_vector(const Vec3& local) const { return axes_ * mirrored(local); }
  [[nodiscard]] Vec3 world_turn(const Vec3& local) const {
    return mirror_.y() * world_vector(local);
  }

 private:
  Mat3 axes_;
  Vec3 mirror_;
};

/// 1 for a pad that lies on the object in the reference, 0 for one that is well clear.
float pressing(const TrackFrame& frame, int finger) {
  return 1 - ramp(frame.pad_gaps[finger], 0.003F, 0.012F);
}

Eigen::Map<Values> values(std::span<float> room) { return {room.data(), std::ssize(room)}; }

class Residual : public Copyable<Residual, Interface> {
 public:
  explicit Residual(const Options& options)
      : shift_(options.number("shift", 0.02, non_negative)),
        turn_(options.number("turn", 0.15, non_negative)),
        bend_(options.number("bend", 0.2, non_negative)),
        squeeze_(options.number("squeeze", 2, non_negative)),
        smoothing_(options.number("smoothing", 0.5, {0.01, 1})) {}

  /// The hand's shift and turn, each finger's squeeze, then each finger joint.
  [[nodiscard]] int action_size(const Anatomy& anatomy) const override {
    return wrist_actions + static_cast<int>(anatomy.hand.fingers.size()) + anatomy.finger_joints;
  }

  void begin(const Episode& episode, Senses& senses, const State& state, Random& random) override {
    action_.setZero(action_size(episode.anatomy()));
    filter_.begin(episode, episode.anatomy().wrist(state).pose);
    // An episode that starts late gets the readings that it would have had by then.
    for (int reading = 0; reading <= std::min(episode.start, most_resting_readings); ++reading) {
      if (reading > 0) senses.look(state, random);
      filter_.add_resting(senses.object_pose(), episode.ahead(0));
    }
    delay_.fill([&](int age) -> const Values& {
      return command(episode, episode.start == 0 ? 0 : lead - age);
    });
  }

  void act(const Moment& now, std::span<const float> action, std::span<float> targets) override {
    action_ += smoothing_ *
               (Eigen::Map<const Values>(action.data(), action_.size()).cwiseMax(-1).cwiseMin(1) -
                action_);
    values(targets) = delay_.pass(command(now.episode, lead), now.episode.conditions.delay);
  }

  void advance(const Moment& now) override {
    filter_.update(now.episode, now.senses.object_pose(),
                   now.episode.anatomy().wrist(now.state).pose);
  }

  void observe(const Moment& now, Recorder& out) const override {
    const Episode& episode = now.episode;
    const Anatomy& anatomy = episode.anatomy();
    const TrackFrame& frame = episode.ahead(0);
    const TrackFrame& soon = episode.ahead(2 * lead);
    const BodyState wrist = anatomy.wrist(now.state);
    const HandAxes axes(wrist.pose.orientation, anatomy.hand.left);
    const int joints = anatomy.finger_joints;
    const std::size_t fingers = anatomy.hand.fingers.size();

    values(out.field("finger_error", joints)) =
        Eigen::Map<const Values>(&now.state.joint_positions[anatomy.arm_joints], joints) -
        frame.joints.tail(joints);
    out.put("wrist_position_error", axes.vector(wrist.pose.position - frame.wrist.pose.position));
    out.put("wrist_rotation_error",
            axes.turn(rotation_vector(wrist.pose.orientation *
                                      frame.wrist.pose.orientation.conjugate())));
    out.put("wrist_velocity_error", axes.vector(wrist.velocity - frame.wrist.velocity));
    out.put("up", axes.vector(Vec3::UnitZ()));
    out.put("hand_action", std::span(action_.data(), wrist_actions + fingers));
    std::ranges::transform(now.senses.touch(), out.field("touch", fingers).begin(),
                           [](float force) { return std::sqrt(force); });
    out.put("object_misplacement", axes.vector(filter_.misplacement()));
    out.put("object_slip", axes.mirrored(filter_.slip()));
    out.put("object_twist", axes.mirrored_turn(filter_.twist()));

    values(out.field("reference_fingers", joints)) = soon.joints.tail(joints);
    values(out.field("reference_gaps", fingers)) = soon.pad_gaps.head(fingers).cwiseMin(0.03F);
    auto normals = out.vectors("reference_normals", fingers);
    for (int finger = 0; finger < normals.cols(); ++finger)
      normals.col(finger) = axes.mirrored(soon.normals.col(finger));
    out.put(
        "reference_object",
        axes.mirrored(
            soon.wrist.pose.to_local(soon.object.pose.position).cwiseMax(-0.25F).cwiseMin(0.25F)));
    out.put("reference_velocity", axes.vector(soon.wrist.velocity));
    out.put("holding", soon.holding);
    out.put("since_grasp",
            ramp(static_cast<float>(episode.frame - episode.track->grasp()), -25, 25));
  }

  void observe_privileged(const Moment& now, Recorder& out) const override {
    const Episode& episode = now.episode;
    const TrackFrame& frame = episode.ahead(0);
    const BodyState wrist = episode.anatomy().wrist(now.state);
    const BodyState& object = now.state.objects[workcell::object];
    const HandAxes axes(wrist.pose.orientation, episode.anatomy().hand.left);
    out.put("object_position_error",
            axes.vector(object.pose.position - frame.object.pose.position));
    out.put("object_rotation_error",
            axes.turn(rotation_vector(object.pose.orientation *
                                      frame.object.pose.orientation.conjugate())));
    out.put("object_velocity",
            axes.vector(object.velocity - wrist.velocity_at(object.pose.position)));
    out.put("object_errors", std::array{now.judge.position_error(), now.judge.angle_error()});
    for (int finger = 0;
         float& touching : out.field("touching", episode.anatomy().hand.fingers.size()))
      touching = now.judge.touching(finger++) ? 1 : 0;
    out.put("grip_force", std::sqrt(std::max(0.F, now.judge.grip_force())));
    out.put("physics", std::array{episode.conditions.mass, episode.conditions.friction_scale,
                                  static_cast<float>(episode.conditions.delay)});
    out.put("until_end",
            ramp(static_cast<float>(episode.track->last() - episode.frame), -final_hold, 30));
  }

  void reward(const Moment& now, Recorder& terms) const override {
    const Judge& judge = now.judge;
    const TrackFrame& frame = now.episode.ahead(0);
    float touching = 0;
    for (int finger = 0; finger < std::ssize(now.episode.anatomy().hand.fingers); ++finger)
      touching += judge.touching(finger) ? pressing(frame, finger) : 0;
    terms.put("object_position", 1 / (1 + square(judge.position_error() / 0.025F)));
    terms.put("object_rotation", 1 / (1 + square(judge.angle_error() / 0.5F)));
    terms.put("pinch", judge.pinching() ? frame.holding : 0);
    terms.put("fingers_touching", frame.holding * touching / human_fingers);
    // A bonus, since a penalty on force can teach a hand never to touch the object.
    terms.put("gentleness", judge.pinching() ? frame.holding / (1 + judge.grip_force() / 6) : 0);
    float on_table = 0;
    for (const Contact& contact : now.state.contacts) {
      if (std::max(contact.first.object, contact.second.object) == workcell::table)
        on_table += contact.force.dot(contact.normal);
    }
    terms.put("pressing_table", ramp(on_table, 0, 30));
    terms.put("correction", action_.squaredNorm() / static_cast<float>(action_.size()));
    terms.put("lost", lost(judge) ? 1.F : 0.F);
  }

  /// Most of the approach needs no learning, so most episodes start shortly before the grasp.
  [[nodiscard]] int choose_start(const Track& track, Random& random) const override {
    const float draw = random.uniform();
    if (draw < 0.15F) return 0;
    const int near = std::max(0, track.first_contact() - 8 - random.below(12));
    // In a long demo, the later parts also need visits that do not wait for the earlier to be
    // learnt.
    constexpr int short_carry = 90;
    const int excess = track.last() - track.grasp() - short_carry;
    return draw > 0.6F && excess > 0 ? track.grasp() + random.below(excess) : near;
  }

  [[nodiscard]] Outcome training_outcome(const Moment& now) const override {
    if (lost(now.judge)) return Outcome::terminated;
    return now.episode.frame >= now.episode.track->last() + final_hold ? Outcome::timed_out
                                                                       : Outcome::running;
  }

 private:
  /// Tighter than the rule of evaluation, to leave a margin.
  static bool lost(const Judge& judge) {
    return judge.position_error() > 0.07F || judge.angle_error() > radians(50);
  }

  const Values& command(const Episode& episode, int ahead) {
    const Anatomy& anatomy = episode.anatomy();
    const TrackFrame& frame = episode.ahead(ahead);
    const HandAxes axes(frame.wrist.pose.orientation, anatomy.hand.left);
    // The hand goes to where the object is, and then carries it back onto the reference's path.
    const float aside =
        1 - ramp(static_cast<float>(episode.frame + ahead - episode.track->grasp()), 10, 30);
    Eigen::Matrix<float, wrist_actions, 1> motion;
    motion << aside * filter_.misplacement() + shift_ * axes.world_vector(action_.head<3>()),
        turn_ * axes.world_turn(action_.segment<3>(3));
    command_ = frame.joints;
    command_.head(anatomy.arm_joints).noalias() += frame.steering * motion;
    const auto bends = action_.tail(anatomy.finger_joints);
    for (int joint = 0; joint < anatomy.finger_joints; ++joint) {
      const int finger = anatomy.finger_of_joint[joint];
      const float force = squeeze_ * frame.holding *
                          (pressing(frame, finger) + 1.5F * action_[wrist_actions + finger]);
      command_[anatomy.arm_joints + joint] += force * frame.squeeze[joint] + bend_ * bends[joint];
    }
    // A servo trails a moving target by kd / kp seconds.
    for (const Actuator& servo : episode.clip->scene.robot.actuators) {
      float& target = command_[servo.joint];
      target = std::clamp(target + servo.kd / servo.kp * frame.speeds[servo.joint], servo.lower,
                          servo.upper);
    }
    return command_;
  }

  float shift_, turn_, bend_, squeeze_, smoothing_;
  Values action_;  // Clamped and smoothed.
  Values command_;
  DelayLine delay_;
  ObjectFilter filter_;
};

}  // namespace

std::unique_ptr<Interface> make_residual_interface(const Options& options) {
  return std::make_unique<Residual>(options);
}

}  // namespace deft::tracking
