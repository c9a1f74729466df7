#ifdef DEFT_HAS_ONNX
#include <core/session/onnxruntime_cxx_api.h>
#endif

#include <cstring>
#include <deft/batch.hpp>
#include <deft/observation_history.hpp>
#include <deft/services/stand_in.hpp>
#include <deft/trained_policy.hpp>
#include <set>

#include "runs.hpp"

namespace deft::test {
namespace {

/// What docs/networks.md tells a program to do with an exported policy.
void shift_in(Matrix& stacked, const Batch& plain, int size) {
  for (int row = 0; row < plain.size(); ++row) {
    const auto present = plain.observations().row(row).head(size);
    if (plain.episode_steps(row) == 0) {
      stacked.row(row) = present.replicate(1, stacked.cols() / size);
    } else {
      stacked.row(row) << stacked.row(row).tail(stacked.cols() - size).eval(), present;
    }
  }
}

/// A shipped policy's task with a history of three, and the policy that logs what it is shown.
class Spy {
 public:
  explicit Spy(const std::string& policy) {
    TensorFile file = read_policy(catalog(), policy);
    const TrainedPolicy shipped(catalog(), file);
    const Layout& present = shipped.task().actor();
    const Layout stacked = ObservationHistory(present, 3).layout();
    size_ = stacked.size();
    past_ = (size_ - present.size()) / 2;
    file.description.update({{"policy", "spy"}, {"log", folder_ / "log"}});
    file.description["options"][history_key] = 3;
    Json& fields = file.description["observations"] = Json::array();
    for (const auto& [name, size] : stacked.fields)
      fields.push_back({{"name", name}, {"size", size}});
    file.write(this->file());
  }

  [[nodiscard]] Path file() const { return folder_ / policy_file_name; }

  struct Counts {
    int starts = 0;
    int continuations = 0;
  };
  /// Each row must begin an episode, or else follow on from an earlier row that no other has.
  [[nodiscard]] Counts check_log() const {
    const std::string bytes = read_file(folder_ / "log");
    std::vector<float> log(bytes.size() / sizeof(float));
    std::memcpy(log.data(), bytes.data(), bytes.size());
    Counts counts;
    std::multiset<std::vector<float>> unfollowed;
    for (auto row = log.begin(); row != log.end(); row += size_) {
      const std::vector<float> older(row, row + 2 * past_);
      const std::vector<float> newer(row + past_, row + 3 * past_);
      if (older == newer) {
        ++counts.starts;
      } else {
        REQUIRE_FALSE(unfollowed.extract(older).empty());
        ++counts.continuations;
      }
      unfollowed.insert(newer);
    }
    return counts;
  }

 private:
  TemporaryFolder folder_;
  int size_ = 0;
  int past_ = 0;  // The values of one past observation.
};

}  // namespace

TEST_CASE("a history names its fields by age, and holds only the present cloud") {
  const Layout present{{{"joints", 2}, {"points", 10}}};
  const Layout stacked = ObservationHistory(present, 3).layout();
  CHECK(stacked == Layout{{{"joints[-2]", 2}, {"joints[-1]", 2}, {"joints", 2}, {"points", 10}}});
  CHECK(ObservationHistory::present_fields(stacked) == present);
}

TEST_CASE("a history holds the observations of the last decisions, and none of another episode") {
  const int length = GENERATE(2, 5);
  const Task task = Task::from_recipe(catalog(), "slider", "fast", {"steps=13"});
  const Task remembering = Task::from_recipe(
      catalog(), "slider", "fast", {"steps=13", "observation_history=" + std::to_string(length)});
  Batch plain(task, {.environments = 3});
  Batch batch(remembering, {.environments = 3});
  Random random(length);
  Matrix wanted(3, 2 * length);
  Matrix actions(3, 1);
  int endings = 0;
  for (int decision = 0; decision < 40; ++decision) {
    shift_in(wanted, plain, 2);
    REQUIRE((batch.observations().leftCols(2 * length) == wanted));
    REQUIRE((batch.observations().rightCols(2) == plain.observations().rightCols(2)));
    for (float& action : actions.reshaped()) action = random.uniform(-1, 1);
    const int interval = 1 + random.below(3);
    for (Batch* each : {&plain, &batch}) {
      each->set_decision_interval(interval);
      each->step(actions);
    }
    if (batch.outcomes()[0] != Outcome::timed_out) continue;
    ++endings;
    Matrix last(3, 2 * length + 2);
    last << wanted.rightCols(2 * length - 2), plain.final_observations();
    CHECK((batch.final_observations() == last));
  }
  CHECK(endings > 3);
  CHECK(testing::problems_of(remembering).empty());
}

TEST_CASE("a policy with a history trains, evaluates and exports, and keeps its length") {
  const TemporaryFolder folder;
  const Path run = folder / "run";
  succeeded(learn_briefly({"train", "slider", "--steps", "30000"}, run,
                          {"observation_history=3", "ppo.environments=64", "ppo.minibatch=256",
                           "ppo.learning_rate=0.004"}));
  CHECK(succeeded(run_deft({"eval", run, "--episodes", "16", "--json"})).json().at("score") > -0.1);
  CHECK_THAT(refused(run_deft({"eval", run, "--set", "observation_history=2"})),
             ContainsSubstring("position[-2]"));
  CHECK_THAT(refused(learn_briefly({"train", "slider"}, folder / "no", {"observation_history=0"})),
             ContainsSubstring("observation_history"));
#ifdef DEFT_HAS_ONNX
  succeeded(run_deft({"export", run, "--out", folder / "p.onnx"}));
  const Ort::Env runtime;
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  Ort::Session session(runtime, (folder / "p.onnx").c_str(), options);
  const auto length = session.GetModelMetadata().LookupCustomMetadataMapAllocated(
      history_key, Ort::AllocatorWithDefaultOptions());
  CHECK(std::string(length.get()) == "3");

  const TrainedPolicy trained(catalog(), read_policy(catalog(), run));
  const Task task = Task::from_recipe(catalog(), "slider");
  Batch plain(task, {});
  Batch batch(trained.task(), {});
  Matrix stacked(1, 6);
  Matrix action(1, 1);
  for (int decision = 0; decision < 30; ++decision) {
    shift_in(stacked, plain, 2);
    const std::array<std::int64_t, 2> shape{1, 6};
    const Ort::Value input =
        Ort::Value::CreateTensor(Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault),
                                 stacked.data(), stacked.size(), shape.data(), shape.size());
    const auto outputs = session.Run({}, std::array{"observations"}.data(), &input, 1,
                                     std::array{"actions"}.data(), 1);
    trained.policy().act(batch.observations().leftCols(6), action);
    REQUIRE(outputs[0].GetTensorData<float>()[0] == near(action(0, 0), 1e-4));
    plain.step(action);
    batch.step(action);
  }
#endif
}

TEST_CASE("the controller gives a student its history, afresh after each reset") {
  const Spy student("in_hand_translation:student");
  Controller controller(catalog(), student.file());
  constexpr int steps = 5;
  double started = 0;  // Each robot's clock begins at zero, and the controller's must go on.
  for (int attempt = 0; attempt < 2; ++attempt, controller.reset()) {
    StandIn robot(catalog(), controller, "simd");
    const auto step = [&] {
      RobotReport report = robot.report();
      report.joints_time = report.forces_time = report.depth_time = started + robot.time();
      const Controller::Command command = controller.step(report, report.joints_time);
      robot.drive(command.targets);
      return command.phase;
    };
    for (int waited = 0; step() != Controller::Phase::ready; ++waited) REQUIRE(waited < 2000);
    robot.lay_table();
    controller.start();
    for (int count = 0; count < steps; ++count) step();
    started += robot.time() + 1;
  }
  const Spy::Counts counts = student.check_log();
  CHECK(counts.starts == 2);
  CHECK(counts.continuations == 2 * (steps - 1));
}

TEST_CASE("a teacher is shown its own history, whatever its student's") {
  const Spy teacher("in_hand_translation");
  const int own = GENERATE(0, 1, 2);  // With 0, the student is not told, and takes its teacher's.
  std::vector<std::string> settings{"dagger.environments=16", "dagger.rollout=4096",
                                    "dagger.minibatch=32", "dagger.epochs=0.01"};
  if (own > 0) settings.push_back("observation_history=" + std::to_string(own));
  const TemporaryFolder folder;
  succeeded(learn_briefly({"distill", teacher.file(), "--steps", "1"}, folder / "run", settings));
  const Spy::Counts counts = teacher.check_log();
  CHECK(counts.starts > 16);
  CHECK(counts.continuations > counts.starts);
  const Layout seen = observations_of(read_policy(catalog(), folder / "run"));
  const auto phases = std::ranges::count_if(
      seen.fields, [](const Field& field) { return field.name.starts_with("phase"); });
  CHECK(phases == (own > 0 ? own : 3));
}

}  // namespace deft::test
