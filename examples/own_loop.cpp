// deft's environments inside another program's loop, as a learner of your own would use them.
// Here the shipped policy stands in for that learner: own_loop [TASK]
#include <fmt/format.h>

#include <cstdio>
#include <deft/batch.hpp>
#include <deft/trained_policy.hpp>

int main(int argc, char** argv) {
  try {
    const deft::Catalog catalog;
    const deft::TrainedPolicy trained(
        catalog, deft::read_policy(catalog, argc > 1 ? argv[1] : "die_reorientation"));
    const deft::Task& task = trained.task();  // Or deft::Task::from_recipe(catalog, name).
    deft::Batch batch(task, {.physics = "simd", .environments = 64, .seed = 1});

    deft::Matrix actions(batch.size(), task.action_size());
    double earned = 0;
    for (int finished = 0; finished < batch.size();) {
      trained.policy().act(batch.observations().leftCols(task.actor().size()), actions);
      batch.step(actions);
      for (int row = 0; row < batch.size(); ++row) {
        earned += batch.rewards()[row];
        // The row has restarted already. After a time-out, final_observations() has its last.
        if (batch.outcomes()[row] != deft::Outcome::running) ++finished;
      }
    }

    const deft::BatchTotals totals = batch.take_totals();
    fmt::print("mean score {:.2f}, reward per decision {:.3f}\n",
               totals.score / static_cast<double>(totals.episodes),
               earned / static_cast<double>(totals.decisions));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
