#pragma once

#include <deft/env.hpp>
#include <deft/reward.hpp>
#include <memory>
#include <string>
#include <vector>

namespace deft {

/// A task's recipe: one that it ships, or a file. A file overlays the recipe that its "base" key
/// names, or "fast". A task that ships no "fast" recipe runs on its defaults. The paths of inputs
/// in a file start at its folder.
Options load_recipe(const Catalog& catalog, const std::string& task, const std::string& recipe);
/// The same among the recipes that a plugin of another kind ships.
Options load_recipe(const Catalog& catalog, std::string_view kind, const std::string& plugin,
                    const std::string& recipe);
bool ships_recipe(const Catalog& catalog, const std::string& task, const std::string& recipe);
/// A recipe's file as it stands, without its base.
Json read_recipe_file(const Path& file);

/// A task plugin set up with its options: the environment to clone, and what it puts out.
class Task {
 public:
  struct Term {
    std::string name;
    float weight = 0;
    int recorded = -1;               ///< Its place among the Env's own terms, or -1.
    std::shared_ptr<Reward> plugin;  ///< Otherwise.
  };

  /// Reads the task's own options, "rewards", "decision_interval", the histories and "solver". The
  /// caller rejects unknown keys, since it may have readers of its own.
  Task(const Catalog& catalog, std::string name, const Options& options, bool training = false,
       const Progress& progress = {}, Protocol protocol = {}, std::uint64_t seed = 0);

  /// The task as `recipe` has it, after the "key=value" `settings`. Unknown keys are errors.
  static Task from_recipe(const Catalog& catalog, const std::string& name,
                          const std::string& recipe = "fast",
                          const std::vector<std::string>& settings = {});

  /// For uses other than training: rejects unknown keys, but not the trainers' sections.
  void reject_unknown_options() const;

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Protocol& protocol() const { return protocol_; }
  [[nodiscard]] const Env& prototype() const { return *prototype_; }
  [[nodiscard]] const Layout& actor() const { return actor_; }
  /// The actor's fields, then the privileged ones.
  [[nodiscard]] const Layout& critic() const { return critic_; }
  [[nodiscard]] int action_size() const { return prototype_->action_size(); }
  [[nodiscard]] const std::vector<Term>& rewards() const { return rewards_; }
  [[nodiscard]] int recorded_term_count() const { return recorded_term_count_; }
  /// Control steps for which each action is held.
  [[nodiscard]] int decision_interval() const { return decision_interval_; }

 private:
  void weigh(const Layout& recorded_terms);

  const Catalog& catalog_;
  std::string name_;
  Options options_;
  Protocol protocol_;
  std::shared_ptr<const Env> prototype_;
  Layout actor_;
  Layout critic_;
  std::vector<Term> rewards_;
  int recorded_term_count_ = 0;
  int decision_interval_ = 1;
};

/// The scenes of several tasks, one after another, so that every scene has the same share of a
/// batch. A Task is one if its options list tasks; the options beside the list overlay each one's
/// own. It has no reward, so it serves imitation and evaluation.
class TaskMixture final : public EnvWrapper {
 public:
  /// The option that lists them, each as {"task": NAME, "options": {...}}.
  static constexpr const char* key = "tasks";
  static bool is_listed_in(const Json& options);

  /// Throws InputError if the tasks differ in their observations or actions.
  explicit TaskMixture(const Context& context);
  [[nodiscard]] std::unique_ptr<Env> clone() const override;

  [[nodiscard]] const std::vector<Task>& tasks() const { return *tasks_; }
  /// The one that the selected scene belongs to.
  [[nodiscard]] int task_index() const { return task_; }

  [[nodiscard]] int scene_count() const override;
  void select_scene(int index) override;
  void describe_actions(Json& description) const override;
  void reward(const State& /*state*/, Recorder& /*terms*/) const override {}
  void report(Json& episode) const override;
  void summarize(const std::vector<Json>& episodes, Json& summary) const override;

 private:
  explicit TaskMixture(std::shared_ptr<const std::vector<Task>> tasks);

  std::shared_ptr<const std::vector<Task>> tasks_;
  int task_ = 0;
};

/// A tree of options, followed by those of any tasks that it lists.
std::vector<Json*> option_trees(Json& options);

/// Runs an episode's set-up: clears `state` and `dynamics`, then calls reset and begin.
void start_episode(Env& env, State& state, Dynamics& dynamics, Random& random);

/// Takes one environment through its episodes. The caller owns the state, and moves it between
/// `act` and `advance`: with a backend, by hand in a test, or by reading a real robot.
class EnvRunner {
 public:
  /// Throws InputError if the task has no such scene.
  explicit EnvRunner(const Task& task, int scene = 0);

  /// Sets `state` to a start, and `targets` to its joints' positions. The episode draws from a copy
  /// of `random`.
  void start(const Random& random, State& state, std::span<float> targets);
  void act(std::span<const float> action, const State& state, std::span<float> targets);
  Outcome advance(const State& state);
  /// Fills `values`, which are laid out as Task::critic if `privileged`, or else as Task::actor.
  void observe(const State& state, std::span<float> values, bool privileged) const;
  /// Fills `terms` with the task's own, unweighted.
  void record_rewards(const State& state, std::span<float> terms) const;

  [[nodiscard]] Env& env() { return *env_; }
  [[nodiscard]] const Env& env() const { return *env_; }
  [[nodiscard]] const Scene& scene() const { return env_->scene(); }
  [[nodiscard]] const Dynamics& dynamics() const { return dynamics_; }

 private:
  std::unique_ptr<Env> env_;
  Dynamics dynamics_;
  Random random_;
};

}  // namespace deft
