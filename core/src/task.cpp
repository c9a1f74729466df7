#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/observation_history.hpp>
#include <deft/task.hpp>
#include <deft/trainer.hpp>

namespace deft {
namespace {

std::shared_ptr<Env> make_env(const std::string& name, const Env::Context& context) {
  if (TaskMixture::is_listed_in(context.options.json()))
    return std::make_shared<TaskMixture>(context);
  return with_history(context.catalog.make<Env>(name, context), context.options);
}

/// What goes into and comes out of an environment.
struct SceneSignature {
  std::size_t actuators = 0;
  int actions = 0;
  Layout actor{}, critic{}, rewards{};

  /// Empty if there is none.
  [[nodiscard]] std::string difference_from(const SceneSignature& first) const {
    if (actuators != first.actuators)
      return fmt::format("{} actuators, where the first has {}", actuators, first.actuators);
    if (actions != first.actions)
      return fmt::format("{} actions, where the first has {}", actions, first.actions);
    if (actor != first.actor || critic != first.critic) return "other observations than the first";
    return rewards == first.rewards ? "" : "other reward terms than the first";
  }
};

SceneSignature signature_of(Env& env) {
  env.scene().validate();
  SceneSignature signature{env.scene().robot.actuators.size(), env.action_size()};
  State state;
  Dynamics dynamics;
  Random random;
  start_episode(env, state, dynamics, random);
  Recorder observer(signature.critic);
  env.observe(state, observer);
  signature.actor = signature.critic;
  env.observe_privileged(state, observer);
  Recorder scorer(signature.rewards);
  env.reward(state, scorer);
  return signature;
}

}  // namespace

Task::Task(const Catalog& catalog, std::string name, const Options& options, bool training,
           const Progress& progress, Protocol protocol, std::uint64_t seed)
    : catalog_(catalog),
      name_(std::move(name)),
      options_(options),
      protocol_(std::move(protocol)),
      prototype_(make_env(name_, {catalog, options, training, progress, protocol_, seed})),
      decision_interval_(options.integer("decision_interval", 1, {1, 100})) {
  options.ignore("solver");  // The backend reads and checks it.
  if (prototype_->scene_count() < 1)
    throw InputError(fmt::format("task '{}' needs at least one scene", name_));

  const SceneSignature first = signature_of(*prototype_->clone());
  actor_ = first.actor;
  critic_ = first.critic;
  if (actor_.size() == 0 || action_size() == 0) {
    throw InputError(fmt::format("task '{}' needs at least one observation and one action", name_));
  }
  // A batch has one row of targets and one of observations for each environment, of any scene.
  for (int scene = 0; scene < prototype_->scene_count(); ++scene) {
    const auto env = prototype_->clone();
    env->select_scene(scene);
    if (const std::string cause = signature_of(*env).difference_from(first); !cause.empty()) {
      throw InputError(
          fmt::format("task '{}': scene {} has {}; all of a task's scenes must be alike in that",
                      name_, scene, cause));
    }
  }
  if (!TaskMixture::is_listed_in(options.json())) weigh(first.rewards);
}

void Task::weigh(const Layout& recorded_terms) {
  recorded_term_count_ = recorded_terms.size();
  // Without a list of weights every term counts once; with one, only the terms listed count.
  const double default_weight = options_.has("rewards") ? 0 : 1;
  const Options weights = options_.section("rewards");
  for (int index = 0; const Field& term : recorded_terms.fields) {
    if (term.size != 1) {
      throw InputError(
          fmt::format("task '{}': reward term '{}' must be one value", name_, term.name));
    }
    rewards_.push_back({term.name, weights.number(term.name, default_weight), index, nullptr});
    ++index;
  }
  for (const std::string& name : catalog_.names(Reward::kind)) {
    weights.ignore(name);
    if (!weights.has(name) || std::ranges::contains(recorded_terms.fields, name, &Field::name))
      continue;
    const SceneContext context{prototype_->scene(),
                               options_.section("reward_options").section(name)};
    rewards_.push_back({name, weights.number(name, 0), -1, catalog_.make<Reward>(name, context)});
  }
  std::erase_if(rewards_, [](const Term& term) { return term.weight == 0; });
}

Task Task::from_recipe(const Catalog& catalog, const std::string& name, const std::string& recipe,
                       const std::vector<std::string>& settings) {
  Options options = load_recipe(catalog, name, recipe);
  options.set(settings);
  Task task(catalog, name, options);
  task.reject_unknown_options();
  return task;
}

void Task::reject_unknown_options() const {
  options_.ignore("run");
  for (const std::string& trainer : catalog_.names(Trainer::kind)) options_.ignore(trainer);
  options_.reject_unknown();
  if (const auto* mixture = find_env<TaskMixture>(*prototype_)) {
    for (const Task& task : mixture->tasks()) task.reject_unknown_options();
  }
}

}  // namespace deft
