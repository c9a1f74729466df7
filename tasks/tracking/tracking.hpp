// The base of tasks in which a robot follows retargeted demos.
#pragma once

#include "interface.hpp"

namespace deft::tracking {

/// Each demo is a scene of its own. Options: demos, robot, condition, start, interface, residual.
class TrackingEnv : public Env {
 public:
  TrackingEnv(const Context& context, DemoCheck check);
  TrackingEnv(const TrackingEnv& other);
  TrackingEnv& operator=(const TrackingEnv&) = delete;

  [[nodiscard]] int scene_count() const override;
  void select_scene(int index) override;
  [[nodiscard]] const Scene& scene() const override { return episode_.clip->scene; }
  [[nodiscard]] int action_size() const override {
    return interface_->action_size(episode_.anatomy());
  }

  void reset(State& start, Dynamics& dynamics, Random& random) override;
  void begin(const State& state, Random& random) override;
  void act(std::span<const float> action, const State& state, std::span<float> targets) override {
    interface_->act(moment(state), action, targets);
  }
  Outcome advance(const State& state, Random& random) override;

  void reward(const State& state, Recorder& terms) const override {
    interface_->reward(moment(state), terms);
  }
  void observe(const State& state, Recorder& out) const override {
    interface_->observe(moment(state), out);
  }
  void observe_privileged(const State& state, Recorder& out) const override {
    interface_->observe_privileged(moment(state), out);
  }

  [[nodiscard]] float score() const override { return judge_.succeeded() ? 1 : 0; }
  void report(Json& episode) const override;
  void summarize(const std::vector<Json>& episodes, Json& summary) const override;
  [[nodiscard]] std::string caption() const override;

 private:
  struct Setup;

  [[nodiscard]] Moment moment(const State& state) const {
    return {episode_, senses_, judge_, state};
  }

  std::shared_ptr<const Setup> setup_;
  std::unique_ptr<Interface> interface_;
  Episode episode_;
  Senses senses_;
  Judge judge_;
};

}  // namespace deft::tracking
