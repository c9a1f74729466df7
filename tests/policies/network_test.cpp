#include <deft/threads.hpp>
#include <deft/trained_policy.hpp>
#include <nn/compute.hpp>
#include <nn/model.hpp>

#include "runs.hpp"

namespace deft::test {
namespace {

using learning::Model;
using learning::Slice;
using learning::Vector;

/// A network with weights that are not special, and inputs whose first two points are padding.
struct Subject {
  Subject(const std::string& name, const Network::Context& context, int rows)
      : model(catalog(), name, context, /*start=*/5),
        weights(Vector::Zero(model.end())),
        inputs(rows, context.inputs.size()),
        output_gradient(rows, context.outputs) {
    Random random(1);
    model.initialize(weights, 1, random);
    for (float& value : weights) value += 0.1F * random.normal();
    for (float& value : inputs.reshaped()) value = random.uniform();
    for (float& value : output_gradient.reshaped()) value = random.normal();
    inputs.rightCols(cloud_size(context.inputs))
        .leftCols(std::min(10, cloud_size(context.inputs)))
        .setConstant(-1);
  }

  /// The outputs, and the gradient of their product with `output_gradient`.
  std::pair<Matrix, Vector> differentiate(Compute compute = {}) const {
    Model::Pass pass = model.pass(compute);
    const Matrix outputs = pass.forward(weights, inputs);
    Vector gradient = Vector::Constant(model.end(), 7);
    pass.backward(weights, inputs, output_gradient, gradient);
    return {outputs, gradient};
  }

  Model model;
  Vector weights;
  Matrix inputs, output_gradient;
};

Network::Context actor_context() { return {Network::Role::actor, {{{"state", 24}}}, 8, {64, 32}}; }

Network::Context student_context(bool layer_norm) {
  return {Network::Role::student,
          {{{"state", 3}, {"points", 5 * 40}}},
          4,
          {16},
          "relu",
          Options(Json{{"point_layers", {6, 8}}, {"features", 16}, {"layer_norm", layer_norm}})};
}

double score_of(const Path& run, const std::vector<std::string>& more = {}) {
  std::vector<std::string> arguments{"eval",       run,  "--physics", "simd",
                                     "--episodes", "32", "--json"};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return succeeded(run_deft(arguments)).json().at("score");
}

}  // namespace

TEST_CASE("autograd agrees with the hand-written passes, tensor by tensor") {
  const Network::Context context =
      GENERATE(actor_context(), student_context(false), student_context(true));
  const Subject by_hand("mlp", context, 12);
  const Subject by_autograd("torch_mlp", context, 12);
  REQUIRE((by_hand.weights == by_autograd.weights));
  const auto [outputs, gradient] = by_hand.differentiate();
  const auto [found_outputs, found_gradient] = by_autograd.differentiate();
  CHECK(found_outputs.isApprox(outputs, 1e-5F));
  for (const Slice& slice : by_hand.model.slices()) {
    CAPTURE(slice.name);
    const Vector wanted = gradient.segment(slice.start, slice.size());
    CHECK(wanted.norm() > 1e-3);
    CHECK(found_gradient.segment(slice.start, slice.size()).isApprox(wanted, 1e-4F));
  }
}

TEST_CASE("a network's passes agree with float32's in bfloat16, and on a GPU") {
  const std::string device = GENERATE("cpu", "cuda");
  const std::string precision = GENERATE("float32", "bfloat16");
  Compute compute;
  try {
    compute = learning::choose_compute(Options(Json{{"precision", precision}}), device);
  } catch (const InputError& error) {
    CHECK_THAT(error.what(), ContainsSubstring("device 'cuda' is not available"));
    return;
  }
  compute.bfloat16 = precision == "bfloat16";  // Also where the processor would be slow at it.
  Subject subject(GENERATE("torch_mlp", "residual", "odd"), actor_context(), 96);
  // The second round finds any rounded weights that were kept from the first.
  for (int round = 0; round < 2; ++round, subject.weights *= 1.5F) {
    const auto [outputs, gradient] = subject.differentiate();
    const auto [found_outputs, found_gradient] = subject.differentiate(compute);
    CHECK(found_outputs.isApprox(outputs, compute.bfloat16 ? 0.03F : 1e-5F));
    CHECK(found_gradient.isApprox(gradient, compute.bfloat16 ? 0.03F : 1e-5F));
    if (compute.bfloat16) CHECK_FALSE(found_outputs.isApprox(outputs, 1e-5F));
  }
}

TEST_CASE("a module's gradient matches finite differences, and is zero for what is not learnt") {
  const Subject subject(GENERATE("odd", "residual"), actor_context(), 6);
  const Matrix inputs = subject.inputs;
  const Vector gradient = subject.differentiate().second;
  CHECK((subject.inputs == inputs));
  CHECK((gradient.head(5).array() == 7).all());
  Model::Pass pass = subject.model.pass();
  const auto loss = [&](const Vector& weights) {
    return pass.infer(weights, inputs).cwiseProduct(subject.output_gradient).cast<double>().sum();
  };
  for (const Slice& slice : subject.model.slices()) {
    CAPTURE(slice.name);
    const Vector own = gradient.segment(slice.start, slice.size());
    if (slice.type == Slice::Type::frozen || slice.name.ends_with("unused")) {
      CHECK(own.isZero(0));
      continue;
    }
    constexpr float step = 2e-3F;
    Vector change = Vector::Zero(gradient.size());
    change.segment(slice.start, slice.size()) = step * own.normalized();
    const double rise = loss(subject.weights + change) - loss(subject.weights - change);
    CHECK(own.norm() == Approx(rise / (2 * step)).epsilon(0.01));
    CHECK(own.norm() > 0.1);
  }
}

TEST_CASE("a module's buffers are kept as frozen parameters, and a tied layer once") {
  const Model model(catalog(), "odd", actor_context());
  std::map<std::string, Slice::Type> types;
  for (const Slice& slice : model.slices()) types[slice.name] = slice.type;
  using enum Slice::Type;
  CHECK(types == std::map<std::string, Slice::Type>{{"actor.module.projection", frozen},
                                                    {"actor.module.frozen", frozen},
                                                    {"actor.module.unused", plain},
                                                    {"actor.module.gain", plain},
                                                    {"actor.module.tied.weight", hidden_matrix},
                                                    {"actor.module.tied.bias", plain},
                                                    {"actor.output.weight", plain},
                                                    {"actor.output.bias", plain}});
}

TEST_CASE("another network learns the slider, to the same policy on any number of threads") {
  const std::string network = GENERATE("torch_mlp", "residual", "odd");
  CAPTURE(network);
  const TemporaryFolder folder;
  const auto train = [&](const char* steps, const char* threads) {
    Path run = folder / (std::string(steps) + "-" + threads);
    succeeded(learn_briefly({"train", "slider", "--steps", steps, "--threads", threads}, run,
                            {"ppo.network=" + network, "ppo.environments=64", "ppo.minibatch=256",
                             "ppo.learning_rate=0.004", "ppo.state_sigma=true"}));
    return run;
  };
  const Path one = train("30000", "1");
  CHECK(-score_of(one) < -score_of(train("1", "1")) / 3);
  CHECK((read_file(one / policy_file_name) == read_file(train("30000", "3") / policy_file_name)));
  const bool standalone = network == "torch_mlp";
  CHECK(read_policy(catalog(), one).description.at("policy") == (standalone ? "mlp" : "network"));
}

TEST_CASE("a student with a network of its own learns, resumes, and keeps what is frozen") {
  const TemporaryFolder folder;
  const Path run = folder / "run";
  succeeded(learn_briefly({"distill", "in_hand_translation", "--steps", "1"}, run,
                          {"dagger.network=odd", "dagger.environments=16", "dagger.rollout=64",
                           "dagger.minibatch=32", "dagger.weight_decay=0.5"}));
  const TensorFile before = TensorFile::read(run / "checkpoint.safetensors", "");
  succeeded(run_deft({"distill", "--resume", run, "--steps", "1"}));
  const TensorFile after = TensorFile::read(run / "checkpoint.safetensors", "");
  const auto kept = [&](const char* name) {
    return before.tensors.at(name).values == after.tensors.at(name).values;
  };
  CHECK(kept("module.projection"));
  CHECK(kept("module.frozen"));
  CHECK_FALSE(kept("module.tied.weight"));
  CHECK(read_policy(catalog(), run).description.at("network").at("role") == "student");
}

TEST_CASE("the baselines that build on PPO take its network") {
  const std::string trainer = GENERATE("dapg", "maniptrans");
  const TemporaryFolder folder;
  succeeded(learn_briefly({"train", "in_hand_translation", "--trainer", trainer, "--steps", "1"},
                          folder / "run", {"ppo.network=residual", "observation_history=2"}));
  const TensorFile file = read_policy(catalog(), folder / "run");
  CHECK(file.description.at("policy") == trainer);
  CHECK(file.tensors.contains("actor.module.embed.weight"));
}

TEST_CASE("a network that is unknown, unsound or given wrong options is refused at the start") {
  using Settings = std::vector<std::string>;
  const auto [settings, message] = GENERATE(table<Settings, std::string>(
      {{Settings{"ppo.network=residul"}, "did you mean 'residual'"},
       {Settings{"ppo.network=residual", "ppo.residual.widht=3"}, "did you mean 'width'"},
       {Settings{"ppo.network=headless"}, "must be the matrix and bias of its 1 outputs"},
       {Settings{"ppo.network=odd", "ppo.fault=flat"}, "gave [24] for [3, 2]"},
       {Settings{"ppo.network=odd", "ppo.fault=mismatch"}, "network 'odd', as the actor: mat1"}}));
  const TemporaryFolder folder;
  CHECK_THAT(refused(learn_briefly({"train", "slider", "--steps", "1"}, folder / "run", settings)),
             ContainsSubstring(message));
  CHECK_FALSE(std::filesystem::exists(folder / "run"));
}

TEST_CASE("a run keeps its network, and its policy needs that plugin") {
  const TemporaryFolder folder;
  const Path run = folder / "run";
  succeeded(learn_briefly({"train", "in_hand_translation", "--steps", "1"}, run,
                          {"ppo.network=odd", "ppo.environments=16"}));
  CHECK_THAT(
      refused(run_deft({"train", "--resume", run, "--steps", "1", "--set", "ppo.network=mlp"})),
      ContainsSubstring("cannot change within a run, from 'odd' to 'mlp'"));
  CHECK_THAT(refused(Process({DEFT_PROGRAM, "eval", run}).wait()),
             ContainsSubstring("unknown network 'odd'"));
  if (catalog().has("exporter", "onnx")) {
    CHECK_THAT(refused(run_deft({"export", run, "--out", folder / "p.onnx"})),
               ContainsSubstring("a plugin's own code"));
  }
}

TEST_CASE("the manual's network is the one that is built") {
  CHECK_THAT(read_file(DEFT_SOURCE "/docs/networks.md"),
             ContainsSubstring(read_file(DEFT_SOURCE "/examples/own_network/residual.cpp")));
}

TEST_CASE("the example network builds on an installed deft, and trains there") {
  if (sanitized) SKIP("a user's build would need the sanitizers' flags");
  const TemporaryFolder folder;
  const Path prefix = folder / "deft";
  const Path build = folder / "build";
  const auto run = [](const std::vector<std::string>& arguments) {
    return succeeded(Process(arguments).wait());
  };
  run({DEFT_CMAKE, "--install", DEFT_BUILD, "--prefix", prefix});
  // The build type None leaves out the optimiser, which would take most of this test's time.
  run({DEFT_CMAKE, "-S", prefix / "share/doc/deft/examples/own_network", "-B", build, "-G", "Ninja",
       "-DCMAKE_PREFIX_PATH=" + prefix.string(), "-DCMAKE_BUILD_TYPE=None",
       std::string("-DCMAKE_CXX_COMPILER=") + DEFT_COMPILER});
  run({DEFT_CMAKE, "--build", build, "--target", "residual_plugin"});
  run({prefix / "bin/deft", "train", "die_reorientation", "--steps", "1024", "--out",
       folder / "run", "--plugin-path", build / "plugins", "--set", "ppo.network=residual", "--set",
       "ppo.environments=32", "--set", "run.selection_episodes=1", "--set",
       "run.closing_episodes=1"});
  CHECK(read_policy(catalog(), folder / "run").description.at("network").at("name") == "residual");
}

}  // namespace deft::test
