#include <deft/batch.hpp>
#include <deft/benchmark.hpp>
#include <deft/progress.hpp>
#include <deft/threads.hpp>
#include <deft/trained_policy.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

/// Long enough for objects to land, so that the steps timed have their contacts.
constexpr int warm_up_steps = 20;
constexpr int steps_per_action = 4;
constexpr float action_range = 0.5F;

/// Empty if the task ships none, or has been changed so that it no longer fits.
std::shared_ptr<const Policy> shipped_policy(const Task& task) {
  const Path file = task.catalog().data_directory(Env::kind, task.name()) / policy_file_name;
  try {
    return make_policy(task.catalog(), read_policy(task.catalog(), file.string()), task.actor(),
                       task.action_size());
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace

BenchmarkResult benchmark(const Task& task, const BenchmarkSettings& settings) {
  Batch batch(task, {.physics = settings.physics,
                     .environments = settings.environments,
                     .seed = settings.seed,
                     .benchmark = true});
  batch.set_decision_interval(1);
  Random random(settings.seed);
  Matrix actions(batch.size(), task.action_size());
  double stepping = 0;
  double contacts = 0;
  for (int step = 0; step <= warm_up_steps || stepping < settings.seconds; ++step) {
    if (step == warm_up_steps) {
      batch.take_totals();
      stepping = contacts = 0;
    }
    if (settings.policy != nullptr) {
      if (step % task.decision_interval() == 0)
        settings.policy->act(batch.observations().leftCols(task.actor().size()), actions);
    } else if (step % steps_per_action == 0) {
      for (float& action : actions.reshaped<Eigen::RowMajor>())
        action = random.uniform(-action_range, action_range);
    }
    const Stopwatch clock;
    batch.step(actions);
    stepping += clock.seconds();
    for (int row = 0; row < batch.size(); ++row)
      contacts += static_cast<double>(batch.state(row).contacts.size());
  }
  const BatchTotals totals = batch.take_totals();
  const auto steps = static_cast<double>(totals.control_steps);
  // The share is of thread time, so it holds for any number of threads.
  return {steps / (stepping * totals.physics_seconds / totals.busy_seconds), steps / stepping,
          contacts / steps};
}

Json compare_backends(const Task& task, BenchmarkSettings settings, const std::string& only,
                      const Progress& progress) {
  constexpr const char* peer = "mujoco";
  constexpr const char* fallback = "bullet";
  std::string leader = only.empty() ? settings.physics : only;
  const auto shipped = settings.policy == nullptr ? shipped_policy(task) : nullptr;
  if (shipped) settings.policy = shipped.get();
  Json backends = Json::object();
  for (const std::string& physics :
       only.empty() ? task.catalog().names(Physics::kind) : std::vector{leader}) {
    settings.physics = physics;
    try {
      const BenchmarkResult result = benchmark(task, settings);
      backends[physics] = {{"physics_steps_per_s", result.physics_steps_per_s},
                           {"env_steps_per_s", result.env_steps_per_s},
                           {"contacts_per_step", result.contacts_per_step}};
    } catch (const UnsupportedScene& error) {
      if (!only.empty()) throw;
      progress.note(error.what());
    }
  }
  if (backends.empty()) throw UnsupportedScene("no backend can run the task's scene");
  if (!backends.contains(leader))
    leader = backends.contains(fallback) ? fallback : backends.begin().key();
  Json result = {{"task", task.name()},
                 {"physics", leader},
                 {"actions", settings.policy != nullptr ? "policy" : "random"},
                 {"environments", settings.environments},
                 {"threads", thread_count()},
                 {"time_step_s", task.prototype().scene().time_step()}};
  result.update(backends[leader]);
  if (backends.size() > 1) result["backends"] = backends;
  if (leader != peer && backends.contains(peer)) {
    for (const std::string what : {"physics", "env"}) {
      result[what + "_speedup_over_mujoco"] =
          backends[leader][what + "_steps_per_s"].get<double>() /
          backends[peer][what + "_steps_per_s"].get<double>();
    }
  }
  return result;
}

}  // namespace deft
