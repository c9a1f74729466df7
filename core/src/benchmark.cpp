#include <deft/batch.hpp>
#include <deft/benchmark.hpp>
#include <deft/progress.hpp>
#include <deft/threads.hpp>

namespace deft {
namespace {

/// Long enough for objects to land, so that the steps timed have their contacts.
constexpr int warm_up_steps = 20;
constexpr int steps_per_action = 4;
constexpr float action_range = 0.5F;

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
    if (step % steps_per_action == 0) {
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

}  // namespace deft
