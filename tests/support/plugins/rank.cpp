// One rank of a job: rank TRAINER FOLDER trains a little, then saves what this rank has learnt.
#include <cstdio>
#include <deft/batch.hpp>
#include <deft/tensor_file.hpp>
#include <deft/trainer.hpp>

int main(int argc, char** argv) {
  using namespace deft;
  try {
    if (argc != 3) return 2;
    const std::string name = argv[1];
    const Catalog catalog;
    const auto ranks = join_ranks(catalog);
    Options options;
    options.set(
        name == "ppo"
            ? R"(ppo={"schedule": "adaptive", "optimizer": "adam"})"
            : R"(dagger={"teachers": ["pick_up"], "environments": 32, "rollout": 64, "minibatch": 32})");
    if (name == "dagger") {
      const Json teacher =
          TensorFile::read(catalog.data_directory(Env::kind, "pick_up") / "policy.safetensors", "")
              .description;
      options.merge({{"student", Json::object()},
                     {"tasks", {{{"task", "pick_up"}, {"options", teacher["options"]}}}}},
                    "the test");
    }
    const Task task(catalog, name == "ppo" ? "slider" : "pick_up", options, /*training=*/true);
    const auto trainer =
        catalog.make<Trainer>(name, {task, options.section(name), 0, "cpu", *ranks});
    const int count = trainer->environments();
    Batch batch(task, {.environments = count, .first_environment = ranks->rank() * count});
    for (int round = 0; round < 4; ++round) trainer->iterate(batch, 0);
    TensorFile learnt{.format = "deft.checkpoint"};
    trainer->save(learnt);
    learnt.write(Path(argv[2]) /
                 (std::to_string(ranks->rank()) + "-of-" + std::to_string(ranks->size())));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
