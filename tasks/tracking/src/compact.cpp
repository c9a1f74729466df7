#include "compact.hpp"

#include <ranges>

namespace deft::tracking {
namespace {

constexpr int most_resting_readings = 24;
constexpr int most_phase_waves = 8;

// Where each reward falls to a half.
constexpr float position_scale = 0.025F;   // m; a little under the strict tolerance.
constexpr float angle_scale = 0.5F;        // rad
constexpr float grip_scale = 6;            // N
constexpr float hardest_table_press = 30;  // N, at which its penalty is whole.

// An episode that starts before an event leads it by the first figure, and up to the second more.
constexpr std::array frames_before_loss{25, 45};
constexpr std::array frames_before_contact{8, 12};

// Beyond these, an observed value tells nothing more.
constexpr float farthest_object = 0.25F;  // m
constexpr float widest_gap = 0.03F;       // m
constexpr float frames_about_grasp = 25;
constexpr float frames_before_end = 30;

// Tighter than the rule of evaluation, to leave a margin.
constexpr float lost_distance = 0.07F;  // m
constexpr float lost_angle = radians(50);

bool lost(const Judge& judge) {
  return judge.position_error() > lost_distance || judge.angle_error() > lost_angle ||
         judge.rule_status().broken;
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

void observe_errors(const HandStep& now, const HandAxes& axes, Recorder& out) {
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

void observe_reference_fingers(const HandStep& now, Recorder& out) {
  const int joints = now.anatomy().finger_joints;
  values(out.field("reference_fingers", joints)) = now.episode.ahead(2 * lead).joints.tail(joints);
}

void observe_reference_motion(const HandStep& now, const HandAxes& axes, Recorder& out) {
  const Episode& episode = now.episode;
  const TrackFrame& soon = episode.ahead(2 * lead);
  out.put("reference_object", axes.mirrored(soon.wrist.pose.to_local(soon.object.pose.position)
                                                .cwiseMax(-farthest_object)
                                                .cwiseMin(farthest_object)));
  out.put("reference_velocity", axes.vector(soon.wrist.velocity));
  out.put("holding", soon.holding);
  out.put("since_grasp", ramp(static_cast<float>(episode.frame - episode.track().grasp()),
                              -frames_about_grasp, frames_about_grasp));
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
  filter_.begin(episode.anatomy().wrist(state).pose, episode.clip->max_misplacement,
                senses.position_noise());
  lost_at_ = -1;
  // An episode that starts late gets the readings that it would have had by then.
  for (int reading = 0; reading <= std::min(episode.start, most_resting_readings); ++reading) {
    if (reading > 0) senses.look(state, random);
    filter_.add_resting(senses.object_pose(), episode.ahead(0));
  }
}

void Compact::advance(const HandStep& now) {
  if (lost(now.judge)) lost_at_ = now.episode.frame;
  filter_.update(now.episode, now.senses.object_pose(), now.wrist().pose);
}

void Compact::observe(const HandStep& now, Recorder& out) const {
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
  values(out.field("reference_gaps", fingers)) = soon.pad_gaps.head(fingers).cwiseMin(widest_gap);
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

void Compact::observe_privileged(const HandStep& now, Recorder& out) const {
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
  for (const auto [finger, touching] :
       std::views::enumerate(out.field("touching", episode.anatomy().hand.fingers.size())))
    touching = now.grip().touching(finger) ? 1 : 0;
  out.put("grip_force", std::sqrt(std::max(0.F, now.grip().force)));
  out.put("physics", std::array{episode.conditions.mass, episode.conditions.friction_scale,
                                static_cast<float>(episode.conditions.delay)});
  out.put("until_end", ramp(static_cast<float>(episode.track().last() - episode.frame), -final_hold,
                            frames_before_end));
  const Rule::Status& status = now.judge.rule_status();
  out.put("rule_shaping", status.shaping);
  out.put("rule_detail", status.detail);
}

void Compact::reward(const HandStep& now, Recorder& terms) const {
  const Judge& judge = now.judge;
  const TrackFrame& frame = now.episode.ahead(0);
  float touching = 0;
  for (int finger = 0; finger < std::ssize(now.anatomy().hand.fingers); ++finger)
    touching += now.grip().touching(finger) ? pressing(frame, finger) : 0;
  terms.put("object_position", 1 / (1 + square(judge.position_error() / position_scale)));
  terms.put("object_rotation", 1 / (1 + square(judge.angle_error() / angle_scale)));
  const Vec3 slip = now.wrist().pose.to_local(now.state.objects[workcell::object].pose.position) -
                    frame.wrist.pose.to_local(frame.object.pose.position);
  terms.put("place_in_hand", frame.holding / (1 + slip.squaredNorm() / square(position_scale)));
  terms.put("pinch", now.grip().pinching() ? frame.holding * frame.opposition : 0);
  terms.put("fingers_touching", frame.holding * touching / human_fingers);
  // A bonus, since a penalty on force can teach a hand never to touch the object.
  const bool engaged = frame.opposition > 0.5F ? now.grip().pinching() : now.grip().in_contact;
  terms.put("gentleness", engaged ? frame.holding / (1 + now.grip().force / grip_scale) : 0);
  float on_table = 0;
  for (const Contact& contact : now.state.contacts) {
    if (std::max(contact.first.object, contact.second.object) == workcell::table)
      on_table += contact.force.dot(contact.normal);
  }
  terms.put("pressing_table", ramp(on_table, 0, hardest_table_press));
  terms.put("correction", correction());
  terms.put("lifted", frame.lifted && !judge.supported() ? 1.F : 0.F);
  terms.put("rule", judge.rule_status().shaping);
  terms.put("lost", lost(judge) ? 1.F : 0.F);
}

/// Most of the approach needs no learning, so most episodes start shortly before the grasp.
int Compact::choose_start(const Track& track, Random& random) const {
  if (lost_at_ >= 0 && random.chance(retry_share_))
    return std::max(0, lost_at_ - frames_before_loss[0] - random.below(frames_before_loss[1]));
  const float draw = random.uniform();
  if (draw < first_share_) return 0;
  const int near = std::max(
      0, track.first_contact() - frames_before_contact[0] - random.below(frames_before_contact[1]));
  // In a long demo, the later parts also need visits that do not wait for the earlier to be learnt.
  const int excess = track.last() - track.grasp() - late_margin_;
  return draw > 1 - late_share_ && excess > 0 ? track.grasp() + random.below(excess) : near;
}

Outcome Compact::training_outcome(const HandStep& now) const {
  if (lost(now.judge)) return Outcome::terminated;
  return now.episode.frame >= now.episode.track().last() + final_hold ? Outcome::timed_out
                                                                      : Outcome::running;
}

}  // namespace deft::tracking
