#include <catch2/catch_test_macros.hpp>
#include <deft/evaluation.hpp>
#include <deft/scratch.hpp>
#include <deft/trained_policy.hpp>
#include <deft/training.hpp>

using namespace deft;

TEST_CASE("the residual network trains, resumes, and evaluates from its saved policy") {
  const Catalog catalog({PLUGINS});
  const Scratch folder(std::filesystem::temp_directory_path());
  const TrainingResult first = train(
      catalog,
      {.task = "die_reorientation",
       .settings = {"ppo.network=residual", "ppo.residual.blocks=2", "ppo.environments=32",
                    "ppo.minibatch=256", "run.selection_episodes=1", "run.closing_episodes=1"},
       .steps = 1024,
       .out = folder.path() / "run"});
  const auto last_block = [&] {
    return TensorFile::read(first.run / "checkpoint.safetensors", "")
        .at("actor.module.block1.project.weight", {64, 128})
        .values;
  };
  const std::vector<float> before = last_block();
  const TrainingResult second = train(catalog, {.steps = 1024, .resume = first.run});
  CHECK(second.steps == 2048);
  CHECK((last_block() != before));

  const TrainedPolicy saved(catalog, read_policy(catalog, first.run));
  CHECK(evaluate(saved.task(), saved.policy(), {.episodes = 1}) == second.evaluation);
}
