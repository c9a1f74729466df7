// The base of tasks in which a robot follows retargeted demos. docs/tracking.md walks through one.
#pragma once

#include <deft/tracking/student.hpp>

namespace deft::tracking {

/// Each demo is a scene of its own. docs/pick_up.md lists the options.
class TrackingEnv : public Env, public Deployable {
 public:
  TrackingEnv(const Context& context, TaskSpec spec, RuleMaker rule_maker = make_rule<Rule>);
  [[nodiscard]] std::unique_ptr<Env> clone() const override {
    return std::make_unique<TrackingEnv>(*this);
  }

  [[nodiscard]] const Episode& episode() const { return episode_; }

  [[nodiscard]] int scene_count() const override;
  void select_scene(int index) override;
  [[nodiscard]] const Scene& scene() const override { return episode_.clip->scene; }
  [[nodiscard]] int action_size() const override;

  void reset(State& start, Dynamics& dynamics, Random& random) override;
  void begin(const State& state, Random& random) override;
  void act(std::span<const float> action, const State& state, std::span<float> targets) override;
  void describe_actions(Json& description) const override;
  Outcome advance(const State& state, Random& random) override;

  void reward(const State& state, Recorder& terms) const override;
  void observe(const State& state, Recorder& out) const override;
  void observe_privileged(const State& state, Recorder& out) const override;
  bool sense(const State& state, const Readings& readings) override {
    return student_ && student_->take(state, readings);
  }

  [[nodiscard]] float score() const override { return judge_.succeeded() ? 1 : 0; }
  void report(Json& episode) const override;
  void summarize(const std::vector<Json>& episodes, Json& summary) const override;
  [[nodiscard]] std::string caption() const override;

 private:
  struct Setup;

  /// Calls `visit(scheme, step)` for each hand, in the demo's order.
  template <class Visit>
  void each_hand(const State& state, Visit visit) const {
    for (int hand = 0; hand < std::ssize(schemes_); ++hand)
      visit(*schemes_[hand], HandStep{episode_.for_hand(hand), senses_, judge_, state});
  }

  std::shared_ptr<const Setup> setup_;
  std::vector<Cloned<ControlScheme>> schemes_;
  Episode episode_;
  Senses senses_;
  Judge judge_;
  std::optional<Student> student_;
  std::vector<float> joint_targets_;  ///< Of one limb, followers included.
};

}  // namespace deft::tracking
