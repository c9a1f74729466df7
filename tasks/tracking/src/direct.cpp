// The baselines' actions: a step for each arm joint, and a position for each finger joint.
#include <nlohmann/json.hpp>

#include "compact.hpp"

namespace deft::tracking {
namespace {

constexpr float longest_arm_step = 0.3F;  // rad; enough to follow any reference.

class Direct : public Compact {
 public:
  using Compact::Compact;
  [[nodiscard]] std::unique_ptr<ControlScheme> clone() const override {
    return std::make_unique<Direct>(*this);
  }

  [[nodiscard]] int action_size(const Anatomy& anatomy) const override {
    return anatomy.arm_joints + anatomy.finger_joints;
  }

  void begin(const Episode& episode, Senses& senses, const State& state, Random& random) override {
    begin_sensing(episode, senses, state, random);
    delay_.fill([&](int age) -> const Values& {
      return replayed(episode, episode.start == 0 ? 0 : lead - age);
    });
    departure_.setZero(action_size(episode.anatomy()));
    find_reference_action(episode, state);
  }

  void act(const HandStep& now, std::span<const float> action, std::span<float> targets) override {
    for (const Actuator& servo : now.anatomy().robot.actuators) {
      const int joint = servo.joint;
      const float unit = std::clamp(action[joint], -1.F, 1.F);
      departure_[joint] = unit - reference_action_[joint];
      command_[joint] =
          joint < now.anatomy().arm_joints
              ? std::clamp(now.joints()[joint] + longest_arm_step * unit, servo.lower, servo.upper)
              : servo.from_unit(unit);
    }
    values(targets) = delay_.pass(command_, now.episode.conditions.delay);
  }

  void advance(const HandStep& now) override {
    Compact::advance(now);
    find_reference_action(now.episode, now.state);
  }

  void observe(const HandStep& now, Recorder& out) const override {
    Compact::observe(now, out);
    observe_memory(now, out);
  }

  void observe_memory(const HandStep& /*now*/, Recorder& out) const override {
    out.put("reference_action", std::span(reference_action_));
  }

  void describe_actions(const Anatomy& /*anatomy*/, Json& description) const override {
    description.update({{"meaning",
                         "clamped to [-1, 1]; a step from each arm joint's position, then each "
                         "finger joint's target from lower to upper"},
                        {"arm_step_rad", longest_arm_step}});
  }

 private:
  [[nodiscard]] std::span<const float> shown_action(const Anatomy& anatomy) const override {
    return std::span<const float>(departure_).first(anatomy.arm_joints);
  }
  [[nodiscard]] float correction() const override {
    return departure_.squaredNorm() / static_cast<float>(departure_.size());
  }

  const Values& replayed(const Episode& episode, int ahead) {
    command_ = episode.ahead(ahead).joints;
    aim(episode.anatomy(), episode.ahead(ahead), command_);
    return command_;
  }

  void find_reference_action(const Episode& episode, const State& state) {
    const Anatomy& anatomy = episode.anatomy();
    reference_action_ = replayed(episode, lead);
    for (const Actuator& servo : anatomy.robot.actuators) {
      float& value = reference_action_[servo.joint];
      value = servo.joint < anatomy.arm_joints
                  ? std::clamp((value - anatomy.own(state.joint_positions)[servo.joint]) /
                                   longest_arm_step,
                               -1.F, 1.F)
                  : servo.to_unit(value);
    }
  }

  Values reference_action_;
  Values departure_;  // The last action, less the reference's.
  Values command_;
  DelayLine delay_;
};

}  // namespace

std::unique_ptr<ControlScheme> make_direct_scheme(const Options& options) {
  options.ignore("residual");  // The baselines' recipes are based on the fast one.
  return std::make_unique<Direct>(options);
}

}  // namespace deft::tracking
