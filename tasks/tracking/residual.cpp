// The fast recipe's actions: the reference is replayed with a squeeze, and the policy corrects it.
#include "compact.hpp"

namespace deft::tracking {
namespace {

constexpr int wrist_actions = 6;

class Residual : public Compact {
 public:
  Residual(const Options& options, const Options& own)
      : Compact(options),
        shift_(own.number("shift", 0.02, non_negative)),
        turn_(own.number("turn", 0.15, non_negative)),
        bend_(own.number("bend", 0.2, non_negative)),
        squeeze_(own.number("squeeze", 2, non_negative)),
        smoothing_(own.number("smoothing", 0.5, {0.01, 1})) {}

  [[nodiscard]] std::unique_ptr<Interface> clone() const override {
    return std::make_unique<Residual>(*this);
  }

  /// The hand's shift and turn, each finger's squeeze, then each finger joint.
  [[nodiscard]] int action_size(const Anatomy& anatomy) const override {
    return wrist_actions + static_cast<int>(anatomy.hand.fingers.size()) + anatomy.finger_joints;
  }

  void begin(const Episode& episode, Senses& senses, const State& state, Random& random) override {
    action_.setZero(action_size(episode.anatomy()));
    begin_sensing(episode, senses, state, random);
    delay_.fill([&](int age) -> const Values& {
      return command(episode, episode.start == 0 ? 0 : lead - age);
    });
  }

  void act(const Moment& now, std::span<const float> action, std::span<float> targets) override {
    action_ += smoothing_ * (values(action).cwiseMax(-1).cwiseMin(1) - action_);
    values(targets) = delay_.pass(command(now.episode, lead), now.episode.conditions.delay);
  }

 private:
  [[nodiscard]] std::span<const float> shown_action(const Anatomy& anatomy) const override {
    return {action_.data(), wrist_actions + anatomy.hand.fingers.size()};
  }
  [[nodiscard]] float correction() const override {
    return action_.squaredNorm() / static_cast<float>(action_.size());
  }

  const Values& command(const Episode& episode, int ahead) {
    const Anatomy& anatomy = episode.anatomy();
    const TrackFrame& frame = episode.ahead(ahead);
    const HandAxes axes(frame.wrist.pose.orientation, anatomy.hand.left);
    Eigen::Matrix<float, wrist_actions, 1> motion;
    motion << episode.aside(ahead) * filter().misplacement() +
                  shift_ * axes.world_vector(action_.head<3>()),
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
    aim(anatomy, frame, command_);
    return command_;
  }

  float shift_, turn_, bend_, squeeze_, smoothing_;
  Values action_;  // Clamped and smoothed.
  Values command_;
  DelayLine delay_;
};

}  // namespace

std::unique_ptr<Interface> make_residual_interface(const Options& options) {
  return std::make_unique<Residual>(options, options.section("residual"));
}

}  // namespace deft::tracking
