// Trains a Shadow Hand to reorient a die: train_die [MINUTES [RUN_FOLDER]]
#include <fmt/format.h>

#include <cstdio>
#include <deft/training.hpp>
#include <string>

int main(int argc, char** argv) {
  try {
    const deft::Catalog catalog;
    const deft::TrainingResult result =
        deft::train(catalog, {.task = "die_reorientation",
                              .settings = {"run.closing_episodes=8"},
                              .minutes = argc > 1 ? std::stod(argv[1]) : 5,
                              .out = argc > 2 ? argv[2] : "",
                              .progress = deft::Progress::to_stderr(),
                              .stop = deft::stop_on_interrupt()});
    if (result.interrupted) return 0;
    fmt::print("{}: {:.1f} commands per episode on Bullet\n", result.run.string(),
               result.evaluation["commands_per_episode"].get<double>());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
