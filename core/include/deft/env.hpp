#pragma once

#include <cstdint>
#include <deft/catalog.hpp>
#include <deft/progress.hpp>
#include <deft/protocol.hpp>
#include <deft/random.hpp>
#include <deft/recorder.hpp>
#include <deft/state.hpp>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace deft {

enum class Outcome : unsigned char {
  running,
  terminated,  ///< Nothing more could have been earned.
  timed_out,   ///< Cut short: a trainer adds the value of the final observation.
};

/// A task, written for one environment against State, whatever the backend.
///
/// The plugin's constructor runs once; each environment is a clone, so share large data through
/// shared_ptr. An episode is reset, begin, then act, advance and reward on every control step.
class Env {
 public:
  struct Context {
    const Catalog& catalog;
    Options options{};
    /// Aids to learning, such as easier starts, must apply only when this is set.
    bool training = false;
    Progress progress{};     ///< For set-up that takes a while.
    Protocol protocol{};     ///< Read through it whatever makes the task easier or harder to pass.
    std::uint64_t seed = 0;  ///< For what is drawn at set-up, and shared by all episodes.
  };
  static constexpr std::string_view kind = "task";

  virtual ~Env() = default;
  [[nodiscard]] virtual std::unique_ptr<Env> clone() const = 0;

  /// A task may have several scenes, one per object say. Each clone is given one for life. All
  /// must have as many actuators and actions, and record the same fields.
  [[nodiscard]] virtual int scene_count() const { return 1; }
  virtual void select_scene(int /*index*/) {}
  [[nodiscard]] virtual const Scene& scene() const = 0;
  [[nodiscard]] virtual int action_size() const {
    return static_cast<int>(scene().robot.actuators.size());
  }

  /// Chooses the start. Both arguments arrive with the scene's defaults.
  virtual void reset(State& start, Dynamics& dynamics, Random& random) = 0;
  /// Sees the start with its link states filled in. Reset sensors and filters here.
  virtual void begin(const State& /*state*/, Random& /*random*/) {}
  /// Maps an action to one target per actuator. `targets` arrives holding the previous ones, or
  /// the joints' positions at the start. By default [-1, 1] spans each command range.
  virtual void act(std::span<const float> action, const State& state, std::span<float> targets);
  /// Says in words and figures what `act` does, for exported policies.
  virtual void describe_actions(Json& description) const;
  /// Follows a physics step.
  virtual Outcome advance(const State& state, Random& random) = 0;

  /// Records the step's reward terms, one value each, unweighted. Terms of one name are summed.
  virtual void reward(const State& state, Recorder& terms) const = 0;
  /// Records what the actor sees.
  virtual void observe(const State& state, Recorder& out) const = 0;
  /// Records what the critic sees in addition.
  virtual void observe_privileged(const State& /*state*/, Recorder& /*out*/) const {}

  /// How well the episode went; higher is better. Checkpoints are chosen by its mean.
  [[nodiscard]] virtual float score() const = 0;
  /// Adds the finished episode's facts to `episode`, which holds score, seconds and faulted.
  virtual void report(Json& /*episode*/) const {}
  /// Adds the task's own metrics over the episodes' reports to `summary`. Each has a "weight",
  /// with which every scene counts equally.
  virtual void summarize(const std::vector<Json>& /*episodes*/, Json& /*summary*/) const {}
  /// A line for rendered frames.
  [[nodiscard]] virtual std::string caption() const { return {}; }
};

/// Forwards every call to another environment. Derive from it to change a few of them.
class EnvWrapper : public Env {
 public:
  explicit EnvWrapper(std::unique_ptr<Env> inner) : inner_(std::move(inner)) {}
  EnvWrapper(const EnvWrapper& other) : Env(other), inner_(other.inner_->clone()) {}
  EnvWrapper& operator=(const EnvWrapper&) = delete;

  [[nodiscard]] Env& inner() { return *inner_; }
  [[nodiscard]] const Env& inner() const { return *inner_; }

  [[nodiscard]] int scene_count() const override { return inner_->scene_count(); }
  void select_scene(int index) override { inner_->select_scene(index); }
  [[nodiscard]] const Scene& scene() const override { return inner_->scene(); }
  [[nodiscard]] int action_size() const override { return inner_->action_size(); }
  void reset(State& start, Dynamics& dynamics, Random& random) override {
    inner_->reset(start, dynamics, random);
  }
  void begin(const State& state, Random& random) override { inner_->begin(state, random); }
  void act(std::span<const float> action, const State& state, std::span<float> targets) override {
    inner_->act(action, state, targets);
  }
  void describe_actions(Json& description) const override { inner_->describe_actions(description); }
  Outcome advance(const State& state, Random& random) override {
    return inner_->advance(state, random);
  }
  void reward(const State& state, Recorder& terms) const override { inner_->reward(state, terms); }
  void observe(const State& state, Recorder& out) const override { inner_->observe(state, out); }
  void observe_privileged(const State& state, Recorder& out) const override {
    inner_->observe_privileged(state, out);
  }
  [[nodiscard]] float score() const override { return inner_->score(); }
  void report(Json& episode) const override { inner_->report(episode); }
  void summarize(const std::vector<Json>& episodes, Json& summary) const override {
    inner_->summarize(episodes, summary);
  }
  [[nodiscard]] std::string caption() const override { return inner_->caption(); }

 protected:
  void wrap(std::unique_ptr<Env> inner) { inner_ = std::move(inner); }

 private:
  std::unique_ptr<Env> inner_;
};

/// The outermost of `env` and the environments within it that is a `Kind`; null if none is.
template <class Kind>
const Kind* find_env(const Env& env) {
  if (const auto* found = dynamic_cast<const Kind*>(&env)) return found;
  const auto* wrapper = dynamic_cast<const EnvWrapper*>(&env);
  return wrapper != nullptr ? find_env<Kind>(wrapper->inner()) : nullptr;
}

template <class Kind>
Kind* find_env(Env& env) {
  return const_cast<Kind*>(find_env<Kind>(std::as_const(env)));
}

}  // namespace deft
