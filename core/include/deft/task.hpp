#pragma once

#include <deft/env.hpp>
#include <deft/reward.hpp>
#include <memory>
#include <string>
#include <vector>

namespace deft {

/// A task's recipe: "fast", "paper" or a file. A file overlays the recipe that its "base" key
/// names, or "fast". A task that ships no "fast" recipe runs on its defaults. The paths of
/// demos, robots and teachers in a file start at its folder.
Options load_recipe(const Catalog& catalog, const std::string& task, const std::string& recipe);
/// The same among the recipes that a plugin of another kind ships.
Options load_recipe(const Catalog& catalog, std::string_view kind, const std::string& plugin,
                    const std::string& recipe);
bool ships_recipe(const Catalog& catalog, const std::string& task, const std::string& recipe);

/// A task plugin set up with its options: the environment to clone, and what it puts out.
class Task {
 public:
  struct Term {
    std::string name;
    float weight = 0;
    int recorded = -1;               ///< Its place among the Env's own terms, or -1.
    std::shared_ptr<Reward> plugin;  ///< Otherwise.
  };

  /// Reads the task's own options, "rewards", "decision_interval" and "solver". The caller rejects
  /// unknown keys, since it may have readers of its own.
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

/// Runs an episode's set-up: clears `state` and `dynamics`, then calls reset and begin.
void start_episode(Env& env, State& state, Dynamics& dynamics, Random& random);

}  // namespace deft
