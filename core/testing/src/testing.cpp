#include <fmt/format.h>

#include <deft/kinematics.hpp>
#include <deft/sensor.hpp>
#include <deft/testing.hpp>
#include <nlohmann/json.hpp>

namespace deft::testing {
namespace {

std::unique_ptr<Env> env_for(const Task& task, int scene) {
  if (scene < 0 || scene >= task.prototype().scene_count())
    throw InputError(fmt::format("task '{}' has no scene {}", task.name(), scene));
  std::unique_ptr<Env> env = task.prototype().clone();
  env->select_scene(scene);
  return env;
}

}  // namespace

Simulation::Simulation(const Catalog& catalog, Scene description, const std::string& backend,
                       const Options& options)
    : scene(std::move(description)),
      state(scene),
      dynamics(scene),
      targets(scene.robot.actuators.size()),
      physics(catalog.make<Physics>(backend, {catalog, scene, 1, options})) {
  start();
}

void Simulation::start() {
  update_links(scene.robot, state);
  state.contacts.clear();
  physics->reset(0, state, dynamics);
}

void Simulation::step(int count) {
  if (targets.size() != scene.robot.actuators.size()) {
    throw InputError(
        fmt::format("expected {} targets, got {}", scene.robot.actuators.size(), targets.size()));
  }
  for (int index = 0; index < count; ++index) physics->step(0, targets, {&state, 1});
}

void Simulation::run(double seconds) {
  step(static_cast<int>(std::lround(seconds / scene.control_period)));
}

std::vector<float> sense(const Catalog& catalog, const std::string& sensor, const Scene& scene,
                         State state, const std::string& field, const Settings& settings) {
  Options options;
  options.set(settings);
  MountedSensor mounted(catalog, sensor, {scene, options});
  options.reject_unknown();
  update_links(scene.robot, state);
  Random random;
  mounted.reset(state, random);
  const std::span<const float> values = mounted[mounted.handle(field)];
  return {values.begin(), values.end()};
}

float reward(const Catalog& catalog, const std::string& name, const Scene& scene, State state,
             Step step, const Settings& settings) {
  Options options;
  options.set(settings);
  const auto term = catalog.make<Reward>(name, {scene, options});
  options.reject_unknown();
  update_links(scene.robot, state);
  const std::size_t actuators = scene.robot.actuators.size();
  if (step.action.empty()) step.action.resize(actuators);
  if (step.previous_action.empty()) step.previous_action.resize(step.action.size());
  for (auto* targets : {&step.targets, &step.previous_targets}) {
    if (targets->empty()) targets->resize(actuators);
  }
  if (step.previous_action.size() != step.action.size() || step.targets.size() != actuators ||
      step.previous_targets.size() != actuators)
    throw InputError(
        fmt::format("a step needs two actions of one size, and {} targets", actuators));
  return (*term)({state, step.action, step.previous_action, step.targets, step.previous_targets});
}

Episode::Episode(const Task& task, std::uint64_t seed, const std::string& backend, int scene)
    : task_(task), env_(env_for(task, scene)), simulation_(task.catalog(), env_->scene(), backend) {
  restart(seed);
}

void Episode::restart(std::uint64_t seed) {
  random_ = Random(seed);
  start_episode(*env_, state(), simulation_.dynamics, random_);
  simulation_.start();
  targets_at(scene().robot, state().joint_positions, simulation_.targets);
}

Outcome Episode::step(std::vector<float> action) {
  if (action.empty()) action.resize(task_.action_size());
  if (std::ssize(action) != task_.action_size())
    throw InputError(
        fmt::format("expected {} actions, got {}", task_.action_size(), action.size()));
  env_->act(action, state(), simulation_.targets);
  simulation_.step();
  return env_->advance(state(), random_);
}

Outcome Episode::judge() {
  std::vector<Contact> contacts = state().contacts;
  simulation_.start();
  state().contacts = std::move(contacts);
  return env_->advance(state(), random_);
}

std::vector<float> Episode::observations() const {
  std::vector<float> values(task_.critic().size());
  Recorder recorder(values);
  env_->observe(simulation_.state, recorder);
  env_->observe_privileged(simulation_.state, recorder);
  recorder.finish();
  return values;
}

std::vector<float> Episode::observation(const std::string& field) const {
  const Layout& layout = task_.critic();
  const std::vector<float> all = observations();
  const auto first = all.begin() + layout.offset(field);
  return {first, first + std::ranges::find(layout.fields, field, &Field::name)->size};
}

std::map<std::string, float> Episode::rewards() const {
  Layout terms;
  Recorder learner(terms);
  env_->reward(simulation_.state, learner);
  std::vector<float> values(task_.recorded_term_count());
  Recorder recorder(values);
  env_->reward(simulation_.state, recorder);
  recorder.finish();
  std::map<std::string, float> named;
  for (std::size_t index = 0; const Field& term : terms.fields) named[term.name] += values[index++];
  return named;
}

std::vector<std::string> problems_of(const Task& task, std::uint64_t seed) {
  return check_task(task, seed)["problems"];
}

}  // namespace deft::testing
