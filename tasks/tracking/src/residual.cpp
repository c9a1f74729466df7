// The fast recipe's actions: the reference is replayed with a squeeze, and the policy corrects it.
#include <nlohmann/json.hpp>

#include "compact.hpp"

namespace deft::tracking {
namespace {

constexpr int wrist_actions = 6;
constexpr float estimate_unit = 0.01F;  // m
constexpr float squeeze_range = 1.5F;

/// How far from its place a student may look for the object, m: by default, as far as it was
/// trained to. This is read before the protocol replaces "misplacement".
float read_search_range(const Options& options) {
  const Json trained = options.json().value("misplacement", Json());
  return options.section("student").number(
      "search_range", trained.is_number() ? trained.get<double>() : 0, non_negative);
}

class Residual : public Compact {
 public:
  Residual(const Options& options, const Options& own, bool student)
      : Compact(options),
        student_(student),
        shift_(own.number("shift", 0.02, non_negative)),
        turn_(own.number("turn", 0.15, non_negative)),
        bend_(own.number("bend", 0.2, non_negative)),
        squeeze_(own.number("squeeze", 2, non_negative)),
        smoothing_(own.number("smoothing", 0.5, {0.01, 1})),
        search_range_(student ? read_search_range(options) : 0) {}

  [[nodiscard]] std::unique_ptr<ControlScheme> clone() const override {
    return std::make_unique<Residual>(*this);
  }

  /// The hand's shift and turn, each finger's squeeze, then each finger joint. A student has no
  /// pose sensor, so it also says how far from its place the object is.
  [[nodiscard]] int action_size(const Anatomy& anatomy) const override {
    return corrections(anatomy) + (student_ ? 3 : 0);
  }

  void begin(const Episode& episode, Senses& senses, const State& state, Random& random) override {
    action_.setZero(corrections(episode.anatomy()));
    begin_sensing(episode, senses, state, random);
    // A late start has the hand beside the object already, so its own joints tell where that is.
    const Vec3 hand_offset =
        episode.anatomy().wrist(state).pose.position - episode.ahead(0).wrist.pose.position;
    estimate_ = episode.start == 0 ? Vec3::Zero() : within_reach(episode, hand_offset);
    delay_.fill([&](int age) -> const Values& {
      return command(episode, episode.start == 0 ? 0 : lead - age);
    });
  }

  void act(const HandStep& now, std::span<const float> action, std::span<float> targets) override {
    action_ +=
        smoothing_ * (values(action).head(action_.size()).cwiseMax(-1).cwiseMin(1) - action_);
    if (student_) {
      const Vec3 told =
          estimate_unit * reference_axes(now.episode, lead).world_vector(values(action).tail<3>());
      estimate_ += smoothing_ * (within_reach(now.episode, told) - estimate_);
    }
    values(targets) = delay_.pass(command(now.episode, lead), now.episode.conditions.delay);
  }

  void observe_memory(const HandStep& now, Recorder& out) const override {
    out.put("hand_action", shown_action(now.anatomy()));
    out.put("last_estimate", reference_axes(now.episode, lead).vector(estimate_));
  }

  void observe_labels(const HandStep& now, Recorder& out) const override {
    out.put(
        "estimate_label",
        reference_axes(now.episode, lead).vector(sensed_offset(now.episode, lead) / estimate_unit));
  }

  void describe_actions(const Anatomy& anatomy, Json& description) const override {
    const auto field = [](const char* name, auto size, float scale, const char* unit) {
      return Json{{"name", name}, {"size", size}, {"scale", scale}, {"unit", unit}};
    };
    Json fields = {field("hand_shift", 3, shift_, "m"), field("hand_turn", 3, turn_, "rad"),
                   field("squeeze", anatomy.hand.fingers.size(), squeeze_range * squeeze_, "N"),
                   field("finger_bend", anatomy.finger_joints, bend_, "rad")};
    if (student_) fields.push_back(field("object_offset", 3, estimate_unit, "m"));
    description.update(
        {{"meaning",
          "filtered corrections to the reference's command, in its wrist's axes; all but "
          "object_offset are clamped to [-1, 1]"},
         {"fields", fields},
         {"new_action_weight", smoothing_}});
  }

 private:
  static int corrections(const Anatomy& anatomy) {
    return wrist_actions + static_cast<int>(anatomy.hand.fingers.size()) + anatomy.finger_joints;
  }
  [[nodiscard]] Vec3 within_reach(const Episode& episode, const Vec3& offset) const {
    const float most = std::max(search_range_, episode.clip->max_misplacement);
    const Vec3 limit(most, most, 0);
    return offset.cwiseMax(-limit).cwiseMin(limit);
  }
  [[nodiscard]] Vec3 sensed_offset(const Episode& episode, int ahead) const {
    return episode.misplacement_left(ahead) * filter().misplacement();
  }
  [[nodiscard]] std::span<const float> shown_action(const Anatomy& anatomy) const override {
    return {action_.data(), wrist_actions + anatomy.hand.fingers.size()};
  }
  [[nodiscard]] float correction() const override {
    return action_.squaredNorm() / static_cast<float>(action_.size());
  }

  const Values& command(const Episode& episode, int ahead) {
    const Anatomy& anatomy = episode.anatomy();
    const TrackFrame& frame = episode.ahead(ahead);
    const HandAxes axes = reference_axes(episode, ahead);
    Eigen::Matrix<float, wrist_actions, 1> motion;
    motion << (student_ ? estimate_ : sensed_offset(episode, ahead)) +
                  shift_ * axes.world_vector(action_.head<3>()),
        turn_ * axes.world_turn(action_.segment<3>(3));
    command_ = frame.joints;
    command_.head(anatomy.arm_joints).noalias() += frame.inverse_jacobian * motion;
    const auto bends = action_.tail(anatomy.finger_joints);
    for (int joint = 0; joint < anatomy.finger_joints; ++joint) {
      const int finger = anatomy.finger_of_joint[joint];
      const float force = squeeze_ * frame.holding *
                          (frame.opposition * pressing(frame, finger) +
                           squeeze_range * action_[wrist_actions + finger]);
      command_[anatomy.arm_joints + joint] += force * frame.squeeze[joint] + bend_ * bends[joint];
    }
    aim(anatomy, frame, command_);
    return command_;
  }

  bool student_;
  float shift_, turn_, bend_, squeeze_, smoothing_;
  float search_range_;
  Values action_;                 // Clamped and smoothed.
  Vec3 estimate_ = Vec3::Zero();  // A student's, of the object's offset in the world.
  Values command_;
  DelayLine delay_;
};

}  // namespace

std::unique_ptr<ControlScheme> make_residual_scheme(const Options& options, bool student) {
  return std::make_unique<Residual>(options, options.section("residual"), student);
}

}  // namespace deft::tracking
