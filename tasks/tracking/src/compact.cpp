#include "compact.hpp"

namespace deft::tracking {
namespace {

constexpr int most_resting_readings = 24;
constexpr int most_phase_waves = 8;

/// Tighter than the rule of evaluation, to leave a margin.
bool lost(const Judge& judge) {
  return judge.position_error() > 0.07F || judge.angle_error() > radians(50) ||
         judge.standing().broken;
}

}  // namespace

void aim(const Anatomy& anatomy, const TrackFrame& frame, Values& command) {
  // A servo trails a moving target by kd / kp seconds.
  for (const Actuator& servo : anatomy.robot.actuators) {
    float& target = command[servo.joint];
    target = std::clamp(target + servo.kd / servo.kp * frame.speeds[servo.joint], servo.lower,
                        servo.upper);
  }
}

void observe_errors(const Moment& now, const HandAxes& axes, Recorder& out) {
  const TrackFrame& frame = now.episode.ahead(0);
  const BodyState wrist = now.wrist();
  const int joints = now.anatomy().finger_joints;
  values(out.field("finger_error", joints)) =
      values(now.joints()).tail(joints) - frame.joints.tail(joints);
  out.put("wrist_position_error", axes.vector(wrist.pose.position - frame.wrist.pose.position));
  out.put("wrist_rotation_error",
          axes.turn(
              rotation_vector(wrist.pose.orientation * frame.wrist.pose.orientation.conjugate())));
  out.put("wrist_velocity_error", axes.vector(wrist.velocity - frame.wrist.velocity));
  out.put("up", axes.vector(Vec3::UnitZ()));
}

void observe_reference_fingers(const Moment& now, Recorder& out) {
  const int joints = now.anatomy().finger_joints;
  values(out.field("reference_fingers", joints)) = now.episode.ahead(2 * lead).joints.tail(joints);
}

void observe_reference_motion(const Moment& now, const HandAxes& axes, Recorder& out) {
  const Episode& episode = now.episode;
  const TrackFrame& soon = episode.ahead(2 * lead);
  out.put(
      "reference_object",
      axes.mirrored(
          soon.wrist.pose.to_local(soon.object.pose.position).cwiseMax(-0.25F).cwiseMin(0.25F)));
  out.put("reference_velocity", axes.vector(soon.wrist.velocity));
  out.put("holding", soon.holding);
  out.put("since_grasp",
          ramp(static_cast<float>(episode.frame - episode.track().grasp()), -25, 25));
}

float phase_of(const Episode& episode) {
  return ramp(static_cast<float>(episode.frame), 0, static_cast<float>(episode.track().last()));
}

Compact::Compact(const Options& options)
    : first_share_(options.section("starts").number("first", 0.15, unit_interval)),
      late_share_(options.section("starts").number("late", 0.4, unit_interval)),
      retry_share_(options.section("starts").number("retry", 0.5, unit_interval)),
      late_margin_(options.section("starts").integer("margin", 90, {1, 10'000})),

      phase_waves_(options.integer("phase_waves", 0, {0, most_phase_waves})) {
  // This gives a student's tasks one layout, from which each teacher takes the waves that it knows.
  if (options.has("student")) phase_waves_ = most_phase_waves;
}

void Compact::begin_sensing(const Episode& episode, Senses& senses, const State& state,
                            Random& random) {
  filter_.begin(episode.anatomy().wrist(state).pose, episode.clip->max_misplacement);
  lost_at_ = -1;
  // An episode that starts late gets the readings that it would have had by then.
  for (int reading = 0; reading <= std::min(episode.start, most_resting_readings); ++reading) {
    if (reading > 0) senses.look(state, random);
    filter_.add_resting(senses.object_pose(), episode.ahead(0));
  }
}

void Compact::advance(const Moment& now) {
  if (lost(now.judge)) lost_at_ = now.episode.frame;
  filter_.update(now.episode, now.senses.object_pose(), now.wrist().pose);
}

void Compact::observe(const Moment& now, Recorder& out) const {
  const Anatomy& anatomy = now.anatomy();
  const TrackFrame& soon = now.episode.ahead(2 * lead);
  const HandAxes axes(now.wrist().pose.orientation, anatomy.hand.left);
  const std::size_t fingers = anatomy.hand.fingers.size();

  observe_errors(now, axes, out);
  out.put("hand_action", shown_action(anatomy));
  std::ranges::transform(now.senses.touch(anatomy), out.field("touch", fingers).begin(),
                         [](float force) { return std::sqrt(force); });
  out.put("object_misplacement", axes.vector(filter_.misplacement()));
  out.put("object_slip", axes.mirrored(filter_.slip()));
  out.put("object_twist", axes.mirrored_turn(filter_.twist()));

  observe_reference_fingers(now, out);
  values(out.field("reference_gaps", fingers)) = soon.pad_gaps.head(fingers).cwiseMin(0.03F);
  auto normals = out.vectors("reference_normals", fingers);
  for (int finger = 0; finger < normals.cols(); ++finger)
    normals.col(finger) = axes.mirrored(soon.normals.col(finger));
  observe_reference_motion(now, axes, out);

  out.put("mean_object_slip", axes.mirrored(filter_.mean_slip()));
  out.put("mean_object_twist", axes.mirrored_turn(filter_.mean_twist()));
  const float phase = phase_of(now.episode);
  out.put("phase", phase);
  for (int wave = 0; wave < phase_waves_; ++wave) {
    const float angle = std::ldexp(2 * pi * phase, wave);
    out.put("phase_wave", std::array{std::sin(angle), std::cos(angle)});
  }
}

void Compact::observe_privileged(const Moment& now, Recorder& out) const {
  const Episode& episode = now.episode;
  const TrackFrame& frame = episode.ahead(0);
  const BodyState wrist = now.wrist();
  const BodyState& object = now.state.objects[workcell::object];
  const HandAxes axes(wrist.pose.orientation, episode.anatomy().hand.left);
  out.put("object_position_error", axes.vector(object.pose.position - frame.object.pose.position));
  out.put("object_rotation_error",
          axes.turn(rotation_vector(object.pose.orientation *
                                    frame.object.pose.orientation.conjugate())));
  out.put("object_velocity",
          axes.vector(object.velocity - wrist.velocity_at(object.pose.position)));
  out.put("object_errors", std::array{now.judge.position_error(), now.judge.angle_error()});
  for (int finger = 0;
       float& touching : out.field("touching", episode.anatomy().hand.fingers.size()))
    touching = now.grip().touching(finger++) ? 1 : 0;
  out.put("grip_force", std::sqrt(std::max(0.F, now.grip().force)));
  out.put("physics", std::array{episode.conditions.mass, episode.conditions.friction_scale,
                                static_cast<float>(episode.conditions.delay)});
  out.put("until_end",
          ramp(static_cast<float>(episode.track().last() - episode.frame), -final_hold, 30));
  const Rule::Standing& standing = now.judge.standing();
  out.put("rule_merit", standing.merit);
  out.put("rule_detail", standing.detail);
}

void Compact::reward(const Moment& now, Recorder& terms) const {
  const Judge& judge = now.judge;
  const TrackFrame& frame = now.episode.ahead(0);
  float touching = 0;
  for (int finger = 0; finger < std::ssize(now.anatomy().hand.fingers); ++finger)
    touching += now.grip().touching(finger) ? pressing(frame, finger) : 0;
  terms.put("object_position", 1 / (1 + square(judge.position_error() / 0.025F)));
  terms.put("object_rotation", 1 / (1 + square(judge.angle_error() / 0.5F)));
  const Vec3 slip = now.wrist().pose.to_local(now.state.objects[workcell::object].pose.position) -
                    frame.wrist.pose.to_local(frame.object.pose.position);
  terms.put("place_in_hand", frame.holding / (1 + slip.squaredNorm() / square(0.025F)));
  terms.put("pinch", now.grip().pinching() ? frame.holding : 0);
  terms.put("fingers_touching", frame.holding * touching / human_fingers);
  // A bonus, since a penalty on force can teach a hand never to touch the object.
  terms.put("gentleness", now.grip().pinching() ? frame.holding / (1 + now.grip().force / 6) : 0);
  float on_table = 0;
  for (const Contact& contact : now.state.contacts) {
    if (std::max(contact.first.object, contact.second.object) == workcell::table)
      on_table += contact.force.dot(contact.normal);
  }
  terms.put("pressing_table", ramp(on_table, 0, 30));
  terms.put("correction", correction());
  terms.put("lifted", frame.aloft && !judge.supported() ? 1.F : 0.F);
  terms.put("rule", judge.standing().merit);
  terms.put("lost", lost(judge) ? 1.F : 0.F);
}

/// Most of the approach needs no learning, so most episodes start shortly before the grasp.
int Compact::choose_start(const Track& track, Random& random) const {
  if (lost_at_ >= 0 && random.chance(retry_share_))
    return std::max(0, lost_at_ - 25 - random.below(45));
  const float draw = random.uniform();
  if (draw < first_share_) return 0;
  const int near = std::max(0, track.first_contact() - 8 - random.below(12));
  // In a long demo, the later parts also need visits that do not wait for the earlier to be learnt.
  const int excess = track.last() - track.grasp() - late_margin_;
  return draw > 1 - late_share_ && excess > 0 ? track.grasp() + random.below(excess) : near;
}

Outcome Compact::training_outcome(const Moment& now) const {
  if (lost(now.judge)) return Outcome::terminated;
  return now.episode.frame >= now.episode.track().last() + final_hold ? Outcome::timed_out
                                                                      : Outcome::running;
}

}  // namespace deft::tracking
