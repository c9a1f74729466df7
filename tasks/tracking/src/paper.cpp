// Dex-X's actions, curricula and termination.
#include "paper.hpp"

#include <nlohmann/json.hpp>
#include <numbers>

namespace deft::tracking::paper {
namespace {

constexpr float arm_step = 0.2F;  // rad
constexpr float arm_filter = 0.15F;
constexpr float hand_filter = 0.4F;
constexpr int max_steps = 600;

class Paper : public Copyable<Paper, ControlScheme> {
 public:
  [[nodiscard]] int action_size(const Anatomy& anatomy) const override {
    return anatomy.arm_joints + anatomy.finger_joints;
  }

  void begin(const Episode& episode, Senses& /*senses*/, const State& state,
             Random& /*random*/) override {
    action_.setZero(action_size(episode.anatomy()));
    for (const Actuator& servo :
         std::span(episode.anatomy().robot.actuators).subspan(episode.anatomy().arm_joints))
      action_[servo.joint] =
          servo.to_unit(episode.anatomy().own(state.joint_positions)[servo.joint]);
    delay_.fill([this](int /*age*/) -> const Values& { return action_; });
    change_ = {};
  }

  void act(const HandStep& now, std::span<const float> action, std::span<float> targets) override {
    const int arm = now.anatomy().arm_joints;
    const auto clamped =
        Eigen::Map<const Values>(action.data(), action_.size()).cwiseMax(-1).cwiseMin(1);
    change_ = {(clamped - action_).squaredNorm(), (clamped - action_).head(arm).squaredNorm()};
    action_ = clamped;
    const Values& delayed = delay_.pass(action_, now.episode.conditions.delay);
    for (const Actuator& servo : now.anatomy().robot.actuators) {
      const int joint = servo.joint;
      const float filtered =
          joint < arm ? std::lerp(targets[joint], now.joints()[joint] + arm_step * delayed[joint],
                                  arm_filter)
                      : std::lerp(targets[joint], servo.from_unit(delayed[joint]), hand_filter);
      targets[joint] = std::clamp(filtered, servo.lower, servo.upper);
    }
  }

  void advance(const HandStep& /*now*/) override { ++age_; }
  void observe(const HandStep& now, Recorder& out) const override { paper::observe(now, out); }
  void observe_privileged(const HandStep& now, Recorder& out) const override {
    paper::observe_privileged(now, out);
  }
  void reward(const HandStep& now, Recorder& terms) const override {
    paper::reward(now, change_, terms);
  }

  void describe_actions(const Anatomy& /*anatomy*/, Json& description) const override {
    description.update(
        {{"meaning",
          "clamped to [-1, 1]; a step from each arm joint's position, then each finger joint's "
          "target from lower to upper; targets are then filtered"},
         {"arm_step_rad", arm_step},
         {"new_arm_target_weight", arm_filter},
         {"new_hand_target_weight", hand_filter}});
  }

  [[nodiscard]] int choose_start(const Track& track, Random& random) const override {
    const float earliest = 0.3F * (1 - ramp(static_cast<float>(age_), 0, 15'000));
    return static_cast<int>(random.uniform(earliest, 0.98F) * static_cast<float>(track.last() + 1));
  }

  [[nodiscard]] Outcome training_outcome(const HandStep& now) const override {
    const int steps = now.episode.frame - now.episode.start;
    if (failed(now, steps)) return Outcome::terminated;
    return now.episode.frame >= now.episode.track().last() - 3 || steps >= max_steps
               ? Outcome::timed_out
               : Outcome::running;
  }

 private:
  [[nodiscard]] bool failed(const HandStep& now, int steps) const {
    const float slack =
        0.7F + 0.3F * std::pow(2 * std::numbers::e_v<float>, static_cast<float>(age_) / -3000);
    const float tightening = slack * slack * slack;
    const Anatomy& anatomy = now.anatomy();
    const BodyState& object = now.state.objects[workcell::object];
    const TrackFrame& frame = now.episode.ahead(0);
    // The paper allows each group of keypoints from 0.4 to 0.8 m times slack / 0.6. No group gets
    // that far off without the thumb, whose limit is the least.
    const auto thumb = std::ssize(anatomy.hand.fingers[0].keypoints) - 1;
    const float thumb_error =
        (now.link(anatomy.keypoints[thumb].link).pose.position - frame.keypoints.col(thumb)).norm();
    const auto wild = [](const BodyState& body) {
      return body.velocity.norm() > 10 || body.angular_velocity.norm() > 20;
    };
    return (steps >= 20 && (now.judge.position_error() > 0.1235F * tightening ||
                            thumb_error > 0.4F * slack / 0.6F)) ||
           (steps >= 30 && object.pose.orientation.angularDistance(frame.object.pose.orientation) >
                               radians(123.5F) * tightening) ||
           arm_dip(now) > 0 || wild(object) || wild(now.wrist());
  }

  Values action_;
  ActionChange change_;
  DelayLine delay_;
  std::int64_t age_ = 0;  // Control steps over all episodes, which drive the curricula.
};

}  // namespace
}  // namespace deft::tracking::paper

std::unique_ptr<deft::tracking::ControlScheme> deft::tracking::make_paper_scheme() {
  return std::make_unique<paper::Paper>();
}
