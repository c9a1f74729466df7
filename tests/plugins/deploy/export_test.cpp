#include "support/students.hpp"

#ifdef DEFT_HAS_ONNX
#include <core/session/onnxruntime_cxx_api.h>

#include <deft/batch.hpp>
#include <deft/trained_policy.hpp>

namespace deft::test {
namespace {

/// Drives some environments with the policy, and has ONNX Runtime compute each action again.
void check_export(const std::string& policy, const Path& file) {
  REQUIRE(run_deft({"export", policy, "--out", file}).status == 0);
  const Ort::Env runtime;
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  Ort::Session session(runtime, file.c_str(), options);
  const TrainedPolicy trained(catalog(), read_policy(catalog(), policy));
  const Task& task = trained.task();

  Batch batch(task, {.environments = 3});
  Matrix actions(batch.size(), task.action_size());
  float largest = 0;
  for (int step = 0; step < 60; ++step) {
    Matrix inputs = batch.observations().leftCols(task.actor().size());
    if (step == 59) inputs.leftCols(20) *= 1000;  // Reaches the normaliser's clip.
    trained.policy().act(inputs, actions);
    const std::array<std::int64_t, 2> shape{inputs.rows(), inputs.cols()};
    const Ort::Value input =
        Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault),
                                 inputs.data(), inputs.size(), shape.data(), shape.size());
    const auto outputs = session.Run({}, std::array{"observations"}.data(), &input, 1,
                                     std::array{"actions"}.data(), 1);
    const Eigen::Map<const Matrix> found(outputs[0].GetTensorData<float>(), actions.rows(),
                                         actions.cols());
    REQUIRE((found - actions).cwiseAbs().maxCoeff() < 1e-4F);
    largest = std::max(largest, actions.cwiseAbs().maxCoeff());
    batch.step(actions);
  }
  CHECK(largest > 0.01F);

  const auto metadata = [&](const char* key) {
    return Json::parse(
        session.GetModelMetadata()
            .LookupCustomMetadataMapAllocated(key, Ort::AllocatorWithDefaultOptions())
            .get());
  };
  const Scene& scene = task.prototype().scene();
  CHECK(metadata("joints")[0] == scene.robot.joints[scene.robot.actuators[0].joint].name);
  CHECK(metadata("observations").size() == task.actor().fields.size());
  CHECK(metadata("control_period_s").get<double>() == Approx(scene.control_period));
  const Json scaling = metadata("action_scaling");
  CHECK((task.options().has("student") ? scaling["tasks"][0] : scaling)["upper"][0] ==
        scene.robot.actuators[0].upper);
}

}  // namespace

TEST_CASE("ONNX Runtime reproduces the shipped policies") {
  const TemporaryFolder folder;
  check_export(GENERATE("die_reorientation", "handover", "peg_insertion:student"),
               folder / "p.onnx");
}

TEST_CASE("ONNX Runtime reproduces the baselines and the paper's student") {
  const TemporaryFolder folder;
  const std::string trainer = GENERATE("dapg", "maniptrans", "dagger");
  CAPTURE(trainer);
  const Process::Result made =
      trainer == "dagger"
          ? distill_briefly(folder / "run", {"in_hand_translation", "--recipe", "paper", "--steps",
                                             "1", "--set", "dagger.rollout=128", "--set",
                                             "dagger.minibatch=16", "--set", "dagger.epochs=1"})
          : run_deft({"train", "in_hand_translation", "--trainer", trainer, "--steps", "20000",
                      "--out", folder / "run", "--set", "run.closing_episodes=1", "--set",
                      "run.selection_episodes=1"});
  REQUIRE(made.status == 0);
  check_export(folder / "run", folder / "p.onnx");
}

TEST_CASE("export refuses a policy without a network, and other endings") {
  const TemporaryFolder folder;
  REQUIRE(run_deft({"train", "in_hand_translation", "--trainer", "replay", "--out", folder / "run",
                    "--set", "run.closing_episodes=1", "--set", "run.selection_episodes=1"})
              .status == 0);
  const Process::Result replay = run_deft({"export", folder / "run", "--out", folder / "p.onnx"});
  CHECK(replay.status == 2);
  CHECK_THAT(replay.err, ContainsSubstring("has no network"));
  CHECK_FALSE(std::filesystem::exists(folder / "p.onnx"));
  CHECK_THAT(run_deft({"export", "pick_up", "--out", folder / "p.pt"}).err,
             ContainsSubstring("must end in .onnx"));
}

}  // namespace deft::test
#else
TEST_CASE("ONNX Runtime reproduces exported policies") {
  SKIP("libonnx or ONNX Runtime is not installed");
}
#endif
