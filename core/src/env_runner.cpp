#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/task.hpp>

namespace deft {

void start_episode(Env& env, State& state, Dynamics& dynamics, Random& random) {
  const Scene& scene = env.scene();
  state.clear(scene);
  dynamics.clear(scene);
  env.reset(state, dynamics, random);
  update_links(scene.robot, state);
  env.begin(state, random);
}

EnvRunner::EnvRunner(const Task& task, int scene) : env_(task.prototype().clone()) {
  if (scene < 0 || scene >= env_->scene_count())
    throw InputError(fmt::format("task '{}' has no scene {}", task.name(), scene));
  env_->select_scene(scene);
}

void EnvRunner::start(const Random& random, State& state, std::span<float> targets) {
  random_ = random;
  start_episode(*env_, state, dynamics_, random_);
  targets_at(scene().robot, state.joint_positions, targets);
}

void EnvRunner::act(std::span<const float> action, const State& state, std::span<float> targets) {
  env_->act(action, state, targets);
}

Outcome EnvRunner::advance(const State& state) { return env_->advance(state, random_); }

void EnvRunner::observe(const State& state, std::span<float> values, bool privileged) const {
  Recorder recorder(values);
  env_->observe(state, recorder);
  if (privileged) env_->observe_privileged(state, recorder);
  recorder.finish();
}

void EnvRunner::record_rewards(const State& state, std::span<float> terms) const {
  Recorder recorder(terms);
  env_->reward(state, recorder);
  recorder.finish();
}

}  // namespace deft
