#include <deft/threads.hpp>
#include <deft/trained_policy.hpp>
#include <fstream>
#include <numeric>

#include "nn/mlp.hpp"
#include "ppo/learner.hpp"
#include "support/support.hpp"

namespace deft::learning {
namespace {

using namespace deft::test;

/// PPO's parts on the slider task.
struct Training {
  explicit Training(const std::vector<std::string>& assignments = {},
                    const std::string& name = "slider")
      : task(Task::from_recipe(catalog(), name, "fast", assignments)),
        settings(task.options().section("ppo")),
        agent(settings, task, Random(1)) {}

  /// One update on a batch that depends only on `seed` and the agent.
  void update(int seed) {
    Batch batch(task, {.environments = 64, .seed = static_cast<std::uint64_t>(seed)});
    const RunningStats seen = rollout.collect(agent, batch, Random(seed));
    if (agent.observations.count > 0) learner.learn(agent, rollout, 0, Random(seed));
    agent.observations.add(seen);
  }

  [[nodiscard]] TensorFile checkpoint() const {
    TensorFile file{.format = "deft.checkpoint"};
    agent.save(file);
    return file;
  }

  Task task;
  Settings settings;
  Agent agent;
  Rollout rollout;
  Learner learner;
};

/// The loss, written plainly and apart from the learner's hand-made gradient.
double loss(const Agent& agent, const Rollout& rollout) {
  const Settings& settings = agent.settings;
  const Matrix means =
      agent.actor.pass().infer(agent.parameters, rollout.observations.leftCols(agent.actor_inputs));
  const Matrix values = agent.critic.pass().infer(agent.parameters, rollout.observations);
  double total = 0;
  for (int row = 0; const Sample& sample : rollout.samples) {
    const double sigma = agent.sigma()[0] * std::exp(agent.log_sigma_factor(means, row));
    const double deviation = (rollout.actions(row, 0) - means(row, 0)) / sigma;
    const double ratio =
        std::exp(-deviation * deviation / 2 - std::log(sigma) - sample.log_probability);
    total -= std::min(
        ratio * sample.advantage,
        std::clamp<double>(ratio, 1 - settings.clip, 1 + settings.clip) * sample.advantage);
    total += settings.mean_bound * square(std::max(0.F, std::abs(means(row, 0)) - 1.1F)) -
             settings.entropy * std::log(sigma);
    const float target = sample.value + sample.advantage;
    const float clipped =
        sample.value + std::clamp(values(row, 0) - sample.value, -settings.clip, settings.clip);
    total += std::max(square(values(row, 0) - target), square(clipped - target));
    ++row;
  }
  return total / static_cast<double>(rollout.samples.size());
}

long process_status(const std::string& field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  long value = -1;
  status >> value;
  return value;
}

}  // namespace

TEST_CASE("a time-out adds the value of the final observation, and a drop adds nothing") {
  const auto advantages = [](Outcome middle) {
    std::array<Sample, 3> samples{
        {{.reward = 1, .value = 10},
         {.reward = 2, .outcome = middle, .value = 20, .final_value = 100},
         {.reward = 3, .value = 30}}};
    estimate_advantages(samples, 40, 0.5F, 0.5F);
    return std::array{samples[0].advantage, samples[1].advantage, samples[2].advantage};
  };
  CHECK(advantages(Outcome::running) == std::array{1 - 4.75F / 4, -3 - 7.F / 4, -7.F});
  CHECK(advantages(Outcome::timed_out) == std::array{1 + 32.F / 4, 32.F, -7.F});
  CHECK(advantages(Outcome::terminated) == std::array{1 - 18.F / 4, -18.F, -7.F});
}

TEST_CASE("rollouts value a time-out's final observation with the critic") {
  Training training({"steps=3", "ppo.horizon=3", "ppo.discount=0.5"});
  training.update(0);
  Batch batch(training.task, {});
  training.rollout.collect(training.agent, batch, Random(0));
  Matrix input = batch.final_observations();
  Normalizer(training.agent.observations).apply(input, input);
  const float final_value =
      training.agent.critic.pass().infer(training.agent.parameters, input)(0, 0);
  const Sample& last = training.rollout.samples[2];
  CHECK(last.advantage == Approx(last.reward + 0.5 * final_value - last.value));
}

TEST_CASE("the learner's gradient matches finite differences of the loss") {
  const std::string variant =
      GENERATE("ppo.log_sigma=false", "ppo.activation=relu", "ppo.state_sigma=true");
  CAPTURE(variant);
  Training training({variant, "ppo.actor=[6,5]", "ppo.critic=[4]", "ppo.entropy=0.1",
                     "ppo.mean_bound=0.3", "ppo.clip_values=true", "ppo.normalize_values=false",
                     "ppo.max_gradient_norm=1e9"});
  training.update(0);
  training.update(1);
  Vector& parameters = training.agent.parameters;
  Random random(5);
  for (float& parameter : parameters.head(parameters.size() - 1))
    parameter += 0.15F * random.normal();

  std::vector<int> all(training.rollout.samples.size());
  std::iota(all.begin(), all.end(), 0);
  Learner::Losses losses;
  const Vector gradient =
      training.learner.gradient(training.agent, training.rollout, all,
                                {.weight = 1 / static_cast<float>(all.size())}, losses);
  CHECK(losses.clipped > 50);
  for (Eigen::Index index = 0; index < parameters.size(); ++index) {
    CAPTURE(index);
    const float value = parameters[index];
    parameters[index] = value + 1e-3F;
    const double above = loss(training.agent, training.rollout);
    parameters[index] = value - 1e-3F;
    const double below = loss(training.agent, training.rollout);
    parameters[index] = value;
    CHECK(gradient[index] == Approx((above - below) / 2e-3).epsilon(0.02).margin(5e-3));
  }
}

TEST_CASE("Adam's first step is the learning rate, and Muon's has equal singular values") {
  Optimizer optimizer({{"weight", 0, {3, 5}, Slice::Type::hidden_matrix}, {"bias", 15, {3}}},
                      /*muon=*/true);
  Random random(1);
  Vector gradient(18);
  for (float& value : gradient) value = random.normal();
  gradient.head(5) *= 20;
  Vector parameters = Vector::Zero(18);
  optimizer.step(parameters, gradient, 0.1F);
  CHECK(parameters.tail(3).isApprox(-0.1F * gradient.tail(3).cwiseSign()));
  const Matrix step = Eigen::Map<Matrix>(parameters.data(), 3, 5) / (0.1F * 0.2F * std::sqrt(5.F));
  CHECK((step * step.transpose() - Matrix::Identity(3, 3)).cwiseAbs().maxCoeff() < 0.56);
  CHECK(parameters.head(15).dot(gradient.head(15)) < 0);
}

TEST_CASE("statistics merged in parts equal those of the whole") {
  Random random(1);
  Matrix rows(100, 2);
  for (auto row : rows.rowwise()) row << 1000 + random.normal(), 3 * random.normal();
  RunningStats statistics(2);
  statistics.add(rows.topRows(7));
  statistics.add(rows.bottomRows(93));
  const Eigen::ArrayXXd all = rows.cast<double>();
  CHECK(statistics.mean.isApprox(all.colwise().mean().transpose()));
  CHECK(statistics.variance.isApprox(
      (all.rowwise() - all.colwise().mean()).square().colwise().mean().transpose(), 1e-9));
}

TEST_CASE("new units for the critic's output leave its values as they were") {
  Training training({GENERATE("ppo.network=mlp", "ppo.network=residual")});
  Agent& agent = training.agent;
  const Batch batch(training.task, {.environments = 8});
  const auto values = [&]() -> Eigen::ArrayXf {
    return agent.critic.pass().infer(agent.parameters, batch.observations()).col(0).array() *
               agent.value_deviation +
           agent.value_mean;
  };
  const Eigen::ArrayXf before = values();
  agent.rescale_values(0.3F, 4);
  CHECK(before.maxCoeff() - before.minCoeff() > 1e-3);
  CHECK((values() - before).abs().maxCoeff() < 1e-6);
}

TEST_CASE("a saved policy acts as the trainer does, with observations near 100") {
  Training training({"offset=100", GENERATE("ppo.activation=relu", "ppo.state_sigma=true"),
                     GENERATE("ppo.network=mlp", "ppo.network=residual", "ppo.network=odd")});
  for (int round = 0; round < 10; ++round) training.update(round);
  // Outputs that hardly vary would agree with anything.
  const Slice& output_layer = training.agent.actor.slices().end()[-2];
  training.agent.parameters.segment(output_layer.start, output_layer.size()) *= 10;
  const TemporaryFolder folder;
  TensorFile file = describe_policy(training.task, 1);
  training.agent.save_policy(file);
  file.write(folder / policy_file_name);
  const TrainedPolicy loaded(catalog(), read_policy(catalog(), folder.path()));

  const Batch batch(training.task, {.environments = 30});
  Matrix inputs = batch.observations();
  Normalizer(training.agent.observations).apply(inputs, inputs);
  const Matrix expected =
      training.agent.actor.pass().infer(training.agent.parameters, inputs.leftCols(2)).leftCols(1);
  CHECK(expected.maxCoeff() - expected.minCoeff() > 0.1);
  Matrix actions(30, 1);
  for (int repeat = 0; repeat < 2; ++repeat) {  // Acting must not change the statistics.
    loaded.policy().act(batch.observations().leftCols(2), actions);
    CHECK((actions - expected).cwiseAbs().maxCoeff() < 1e-5);
  }
}

TEST_CASE("resume a checkpoint", "[.helper]") {
  const char* folder = std::getenv("DEFT_TEST_FOLDER");
  REQUIRE(folder != nullptr);
  const TensorFile before = TensorFile::read(Path(folder) / "before", "deft.checkpoint");
  const std::string network = before.description.at("ppo").at("network");
  Training training({"ppo.schedule=adaptive", "ppo.network=" + network});
  training.agent.restore(before);
  training.update(9);
  training.checkpoint().write(Path(folder) / "resumed");
}

TEST_CASE("an update in a new process equals that of the unbroken run") {
  Training training({"ppo.schedule=adaptive", GENERATE("ppo.network=mlp", "ppo.network=odd")});
  for (int round = 0; round < 4; ++round) training.update(round);
  REQUIRE(training.agent.adaptive_rate != training.settings.learning_rate);
  const TemporaryFolder folder;
  training.checkpoint().write(folder / "before");
  training.update(9);
  training.checkpoint().write(folder / "unbroken");
  const Path self = std::filesystem::read_symlink("/proc/self/exe");
  REQUIRE(
      Process({"env", "DEFT_TEST_FOLDER=" + folder.path().string(), self, "resume a checkpoint"})
          .wait()
          .status == 0);
  CHECK((read_file(folder / "resumed") == read_file(folder / "unbroken")));
  CHECK((read_file(folder / "resumed") != read_file(folder / "before")));
}

TEST_CASE("a checkpoint from another task is refused by tensor") {
  Training die({}, "die_reorientation");
  CHECK_THAT(refusal([&] { die.agent.restore(Training().checkpoint()); }),
             ContainsSubstring("tensor 'actor.0.weight' has shape [128, 2]"));
}

TEST_CASE("threads and memory stay flat over 100 iterations") {
  const long threads_before = process_status("Threads:");
  const ThreadLimit limit(2);
  Training training({"ppo.actor=[256,256]", GENERATE("ppo.network=mlp", "ppo.network=torch_mlp")});
  for (int round = 0; round < 10; ++round) training.update(round);
  const long kilobytes = process_status("VmRSS:");
  for (int round = 0; round < 100; ++round) training.update(round);
  CHECK(process_status("Threads:") <= threads_before + 1);
  // A sanitizer holds freed memory back, and looks for leaks itself.
  if (!sanitized) CHECK(process_status("VmRSS:") < kilobytes + 16'000);
}

TEST_CASE("the hand-written passes agree with float32's in bfloat16, and on a GPU") {
  const std::string device = GENERATE("cpu", "cuda");
  const std::string precision = GENERATE("float32", "bfloat16");
  Compute compute;
  try {
    compute = choose_compute(Options(Json{{"precision", precision}}), device);
  } catch (const InputError& error) {
    CHECK_THAT(error.what(), Catch::Matchers::ContainsSubstring("device 'cuda' is not available"));
    return;
  }
  compute.bfloat16 = precision == "bfloat16";  // Also where the processor would be slow at it.
  const Mlp network(5, 24, {64, 32}, 8, "elu", GENERATE(false, true));
  Random random(1);
  Vector parameters = Vector::Zero(network.end());
  VectorView weights = parameters;
  network.initialize(weights, 1, random);
  Matrix inputs(96, 24);
  for (float& value : inputs.reshaped()) value = random.normal();
  const auto results = [&](Compute where) {
    Mlp::Activations pass{where};
    const Matrix outputs = network.forward(parameters, inputs, pass);
    Vector gradient = Vector::Zero(network.end());
    VectorView by_weights = gradient;
    Matrix by_inputs;
    network.backward(parameters, inputs, inputs.leftCols(8), pass, by_weights, &by_inputs);
    return std::array<Vector, 3>{outputs.reshaped(), gradient, by_inputs.reshaped()};
  };
  const std::array wanted = results({});
  const std::array found = results(compute);
  for (int part = 0; part < 3; ++part)
    CHECK(found[part].isApprox(wanted[part], compute.bfloat16 ? 0.03F : 1e-5F));
}

}  // namespace deft::learning
