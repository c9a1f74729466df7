// The test kit: tasks, sensors and rewards with no trainer. It suits any test framework.
#pragma once

#include <deft/physics.hpp>
#include <deft/task.hpp>
#include <map>

namespace deft {

/// Describes a task, and checks on every backend that its values are finite, that the same seed
/// gives the same episode at any batch size, and that a reset leaves nothing of the last episode.
Json check_task(const Task& task, std::uint64_t seed = 0);

}  // namespace deft

namespace deft::testing {

using Settings = std::vector<std::string>;  ///< "key=value", as --set takes them.

/// One copy of a scene on one backend. Set `state` and `dynamics`, then `start`.
struct Simulation {
  Simulation(const Catalog& catalog, Scene description, const std::string& backend = "bullet",
             const Options& options = {});

  /// Places the links, and hands `state` and `dynamics` to the backend.
  void start();
  /// Control steps towards `targets`.
  void step(int count = 1);
  void run(double seconds);

  Scene scene;
  State state;
  Dynamics dynamics;
  std::vector<float> targets;
  std::shared_ptr<Physics> physics;
};

/// One field of a sensor's first reading of `state`, whose links are placed from its joints.
std::vector<float> sense(const Catalog& catalog, const std::string& sensor, const Scene& scene,
                         State state, const std::string& field, const Settings& settings = {});

/// What led to a state. Each list that is left empty is all zeros, one for each actuator.
struct Step {
  std::vector<float> action{}, previous_action{};
  std::vector<float> targets{}, previous_targets{};
};

/// A reward plugin's unweighted value for `state`, whose links are placed from its joints.
float reward(const Catalog& catalog, const std::string& name, const Scene& scene, State state,
             Step step = {}, const Settings& settings = {});

/// One environment of a task, played by hand.
class Episode {
 public:
  /// `task` must outlive it. `scene` chooses among a task's several.
  explicit Episode(const Task& task, std::uint64_t seed = 0, const std::string& backend = "bullet",
                   int scene = 0);

  void restart(std::uint64_t seed);
  /// One control step. An empty action is all zeros.
  Outcome step(std::vector<float> action = {});
  /// The same with no physics: the step ends in `state`, as the test has set it.
  Outcome judge();

  /// The actor's and the privileged values, laid out as Task::critic.
  [[nodiscard]] std::vector<float> observations() const;
  /// A wrong name throws InputError with the right ones.
  [[nodiscard]] std::vector<float> observation(const std::string& field) const;
  /// The task's own terms for the last step, unweighted.
  [[nodiscard]] std::map<std::string, float> rewards() const;
  [[nodiscard]] float score() const { return runner_.env().score(); }
  [[nodiscard]] const Scene& scene() const { return simulation_.scene; }
  [[nodiscard]] State& state() { return simulation_.state; }

 private:
  const Task& task_;
  EnvRunner runner_;
  Simulation simulation_;
};

/// What `deft check task` finds wrong; empty if nothing.
std::vector<std::string> problems_of(const Task& task, std::uint64_t seed = 0);

}  // namespace deft::testing
