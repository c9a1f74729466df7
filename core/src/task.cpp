#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/task.hpp>
#include <deft/trainer.hpp>

#include "student_tasks.hpp"

namespace deft {

void start_episode(Env& env, State& state, Dynamics& dynamics, Random& random) {
  const Scene& scene = env.scene();
  state.clear(scene);
  dynamics.clear(scene);
  env.reset(state, dynamics, random);
  update_links(scene.robot, state);
  env.begin(state, random);
}

Task::Task(const Catalog& catalog, std::string name, const Options& options, bool training,
           const Progress& progress)
    : catalog_(catalog),
      name_(std::move(name)),
      options_(options),
      prototype_(options.has(student_tasks_key) && options.has("student")
                     ? make_student_tasks({catalog, options, training, progress})
                     : catalog.make<Env>(name_, {catalog, options, training, progress})),
      decision_interval_(options.integer("decision_interval", 1, {1, 100})) {
  prototype_->scene().validate();
  options.ignore("solver");  // The backend reads and checks it.

  const auto probe = prototype_->clone();
  State state;
  Dynamics dynamics;
  Random random;
  start_episode(*probe, state, dynamics, random);
  Recorder observer(critic_);
  probe->observe(state, observer);
  actor_ = critic_;
  probe->observe_privileged(state, observer);
  if (actor_.size() == 0 || action_size() == 0) {
    throw InputError(fmt::format("task '{}' needs at least one observation and one action", name_));
  }
  Layout terms;
  Recorder scorer(terms);
  probe->reward(state, scorer);
  weigh(terms);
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
    rewards_.push_back({term.name, weights.number(term.name, default_weight), index++, nullptr});
  }
  for (const std::string& name : catalog_.names(Reward::kind)) {
    weights.ignore(name);
    if (!weights.has(name) || std::ranges::count(recorded_terms.fields, name, &Field::name) > 0)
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
}

}  // namespace deft
