#include <fmt/format.h>

#include <deft/kinematics.hpp>
#include <deft/sensor.hpp>
#include <deft/testing.hpp>
#include <nlohmann/json.hpp>
#include <ranges>

namespace deft::testing {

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
    : task_(task), runner_(task, scene), simulation_(task.catalog(), runner_.scene(), backend) {
  restart(seed);
}

void Episode::restart(std::uint64_t seed) {
  runner_.start(Random(seed), state(), simulation_.targets);
  simulation_.dynamics = runner_.dynamics();
  simulation_.start();
}

Outcome Episode::step(std::vector<float> action) {
  if (action.empty()) action.resize(task_.action_size());
  if (std::ssize(action) != task_.action_size())
    throw InputError(
        fmt::format("expected {} actions, got {}", task_.action_size(), action.size()));
  runner_.act(action, state(), simulation_.targets);
  simulation_.step();
  return runner_.advance(state());
}

Outcome Episode::judge() {
  std::vector<Contact> contacts = state().contacts;
  simulation_.start();
  state().contacts = std::move(contacts);
  return runner_.advance(state());
}

std::vector<float> Episode::observations() const {
  std::vector<float> values(task_.critic().size());
  runner_.observe(simulation_.state, values, /*privileged=*/true);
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
  runner_.env().reward(simulation_.state, learner);
  std::vector<float> values(task_.recorded_term_count());
  runner_.record_rewards(simulation_.state, values);
  std::map<std::string, float> named;
  for (const auto [index, term] : std::views::enumerate(terms.fields))
    named[term.name] += values[index];
  return named;
}

std::vector<std::string> problems_of(const Task& task, std::uint64_t seed) {
  return check_task(task, seed)["problems"];
}

}  // namespace deft::testing
