#include <boost/property_tree/xml_parser.hpp>
#include <deft/checks.hpp>
#include <deft/evaluation.hpp>
#include <deft/kinematics.hpp>
#include <deft/trained_policy.hpp>

#include "support/demos.hpp"

namespace deft::test {
namespace {

Task cube_task(const std::string& recipe, const std::string& condition = "nominal") {
  return Task::from_recipe(catalog(), "pick_up", recipe,
                           {R"(demos=["cube_lift"])", "condition=" + condition});
}

/// One environment without physics: the test moves its state.
struct Puppet {
  Puppet(const Task& task, std::uint64_t seed)
      : task(task), env(task.prototype().clone()), random(seed) {
    start_episode(*env, state, dynamics, random);
  }

  [[nodiscard]] std::vector<float> observe() const {
    std::vector<float> values(task.actor().size());
    Recorder recorder(values);
    env->observe(state, recorder);
    return values;
  }

  const Task& task;
  std::unique_ptr<Env> env;
  Random random;
  State state;
  Dynamics dynamics;
};

}  // namespace

TEST_CASE("the paper recipe has Dex-X's 557 and 148 values in the published order") {
  const Task task = cube_task("paper");
  CHECK(task.actor().size() == 557);
  CHECK(task.critic().size() == 557 + 148);
  CHECK(task.action_size() == 29);
  CHECK(task.rewards().size() == 32);
  for (const auto& [field, offset] :
       std::map<std::string, int>{{"reserved_wrist_position", 66},
                                  {"wrist_position_error", 79},
                                  {"keypoint_errors", 102},
                                  {"target_object_position", 390},
                                  {"shape_code", 402},
                                  {"touch", 530},
                                  {"sensed_object_position", 550},
                                  {"friction_scale", 557 + 22},
                                  {"future_positions", 557 + 40},
                                  {"object_position_error", 557 + 130}}) {
    CHECK(task.critic().offset(field) == offset);
  }
}

TEST_CASE("the paper's rewards have their closed-form values") {
  const Task task = cube_task("paper");
  Puppet puppet(task, 1);
  const Vec3 wanted(&puppet.observe()[task.actor().offset("target_object_position")]);
  puppet.state.objects[1].pose.position = wanted + Vec3(0, 0, 0.01F);
  for (BodyState& link : puppet.state.links) link.pose.position.x() += 0.02F;
  Layout layout;
  Recorder learner(layout);
  puppet.env->reward(puppet.state, learner);
  std::vector<float> terms(layout.size());
  Recorder recorder(terms);
  puppet.env->reward(puppet.state, recorder);
  for (const auto& [term, value] : std::map<std::string, double>{
           {"wrist_position", std::exp(-0.8) + 0.25 * std::exp(-0.4) + 0.5 * std::exp(-0.1)},
           {"wrist_rotation", 1},
           {"thumb_tip", std::exp(-2)},
           {"middle_tip", std::exp(-1.6)},
           {"level_2", std::exp(-0.8)},
           {"relative_thumb_tip", 1},
           {"object_position", std::exp(-0.8)},
           {"fingertip_force", 0},
           {"no_slip", 1},
           {"arm_near_table", 0},
           {"final_position", 0}}) {
    CAPTURE(term);
    CHECK(terms[layout.offset(term)] == near(value, 1e-3));
  }
}

TEST_CASE("episodes draw Dex-X's physics and action delays, whatever the recipe") {
  const Task task = cube_task(GENERATE("fast", "paper"));
  std::array<int, 4> delays{};
  Eigen::AlignedBox3f draws;
  for (int seed = 0; seed < 200; ++seed) {
    Puppet still(task, seed);
    Puppet moved(task, seed);
    const Dynamics& dynamics = still.dynamics;
    draws.extend(
        Vec3(dynamics.objects[1].mass, dynamics.robot_friction_scale, dynamics.kp_scales[10]));
    REQUIRE(dynamics.objects[1].friction == Approx(0.5 * dynamics.robot_friction_scale));
    REQUIRE(dynamics.kd_scales[3] == near(1, 0.2));
    std::vector<float> one = still.state.joint_positions;
    std::vector<float> other = one;
    int delay = -1;
    for (; one == other; ++delay) {
      still.env->act(std::vector<float>(task.action_size(), 0), still.state, one);
      moved.env->act(std::vector<float>(task.action_size(), 1), moved.state, other);
    }
    ++delays.at(delay);
  }
  CHECK(draws.min().isApprox(Vec3(0.01F, 1, 0.5F), 0.04F));
  CHECK(draws.max().isApprox(Vec3(0.15F, 2.5F, 2), 0.02F));
  CHECK(std::ranges::min(delays) > 30);
}

TEST_CASE("a stated mass is the middle of the range drawn, and 50 kg is never picked up") {
  const TemporaryFolder folder;
  Json demo = read_json(find_demos(catalog(), "cube_lift").front());
  const float mass = GENERATE(0.02F, 50.F);
  demo["mass"] = mass;
  write_json(folder / "demo.json", demo);
  const TrainedPolicy shipped(catalog(), read_policy(catalog(), "pick_up"),
                              {"demos=" + Json::array({folder.path()}).dump()});
  Eigen::ArrayXf drawn(400);
  for (int seed = 0; seed < drawn.size(); ++seed)
    drawn[seed] = Puppet(shipped.task(), seed).dynamics.objects[1].mass / mass;
  CHECK(drawn.mean() == near(1, 0.05));
  CHECK(drawn.minCoeff() == near(0.5, 0.02));
  CHECK(drawn.maxCoeff() == near(1.5, 0.02));
  CHECK(evaluate(shipped.task(), shipped.policy(), {"simd", 16}).at("success_rate").get<double>() ==
        near(mass < 1 ? 1 : 0, 0.07));
}

TEST_CASE("train says when retargeting has slowed a demo much") {
  const TemporaryFolder folder;
  Json demo = read_json(find_demos(catalog(), "cube_lift").front());
  const bool hasty = GENERATE(false, true);
  if (hasty) {
    demo = recorded_cube();
    demo["fps"] = 120;
  }
  write_json(folder / "demo.json", demo);
  const Process::Result result = run_deft(
      {"train", "pick_up", "--trainer", "untrained", "--demo", folder / "demo.json", "--out",
       folder / "run", "--set", "run.closing_episodes=1", "--set", "run.selection_episodes=1"});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK((result.err.contains("demo.json: retargeting slowed it")) == hasty);
}

TEST_CASE("an actor learns of the object only through its sensors") {
  const Task task = cube_task(GENERATE("fast", "paper"));
  Puppet one(task, 3);
  Puppet other(task, 3);
  other.state.objects[1].pose.position.y() += 0.03F;
  other.state.objects[1].velocity.x() = 1;
  for (int step = 0; step <= 3; ++step) {
    CHECK((one.observe() == other.observe()) == (step < 3));  // The sensor is two steps late.
    one.env->advance(one.state, one.random);
    other.env->advance(other.state, other.random);
  }
}

TEST_CASE("pick_up passes the conformance checks") {
  CHECK(check_task(
            Task::from_recipe(catalog(), "pick_up", "fast", {R"(demos=["cup_lift"])"}))["problems"]
            .empty());
}

TEST_CASE("the shipped pick-up policy works on every backend, and reports by stage and demo") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  const TrainedPolicy shipped(catalog(), read_policy(catalog(), "pick_up"));
  const Json result = evaluate(shipped.task(), shipped.policy(), {backend, 12});
  CHECK(result.at("success_rate").get<double>() > 0.9);
  CHECK(result.at("median_grip_over_need").get<double>() >
        1);  // With less, it could not have held the object.
  CHECK(result["per_demo"].size() == 6);
  CHECK(result["per_demo"]["cup_pour"]["episodes"] == 2);
}

TEST_CASE("a policy for the right hand also works a left one") {
  const TemporaryFolder folder;
  write_json(folder / "demo.json", left_handed_cube());
  CHECK(run_deft({"eval", "pick_up", "--demo", folder.path(), "--physics", "simd", "--episodes",
                  "32", "--json"})
            .json()
            .at("success_rate")
            .get<double>() > 0.8);
}

TEST_CASE("a recorded clip trains to a pick-up on Bullet") {
  const TemporaryFolder folder;
  const Json result =
      run_deft({"train", "pick_up", "--demo", data("demos/dexycb_foam_brick_s05_152606"), "--steps",
                "500000", "--out", folder / "run", "--set", "run.closing_episodes=24", "--json"})
          .json();
  CHECK(result.at("eval").at("success_rate").get<double>() > 0.7);
}

TEST_CASE("pick_up's paper recipe trains without faults") {
  const TemporaryFolder folder;
  const Json result =
      run_deft({"train", "pick_up", "--recipe", "paper", "--demo", "cube_lift", "--steps", "4096",
                "--out", folder / "run", "--set", "ppo.environments=32", "--set",
                "run.closing_episodes=2", "--set", "run.selection_episodes=2", "--json"})
          .json();
  CHECK(result["eval"]["faults"] == 0);
  const std::string metrics = read_file(folder / "run/metrics.jsonl");
  const Json last = Json::parse(metrics.substr(metrics.rfind('{')));
  CHECK(last["faults"] == 0);
  CHECK(last.at("reward/object_position").get<double>() > 0);
}

TEST_CASE("play writes the fingertip forces as a table and a plot") {
  const TemporaryFolder folder;
  const Json result = run_deft({"play", "pick_up", "--demo", "cube_lift", "--forces",
                                folder / "f.csv", "--plot", folder / "f.svg", "--json"})
                          .json();
  std::istringstream table(read_file(folder / "f.csv"));
  std::string line;
  std::getline(table, line);
  CHECK(line.starts_with("time_s,thumb_n,thumb_normal_n,thumb_shear_n,index_n"));
  std::vector<std::vector<double>> rows;
  while (std::getline(table, line)) rows.push_back(Json::parse("[" + line + "]"));
  CHECK(rows.back()[0] == near(result["seconds"], 1e-3));
  CHECK(rows.front()[1] == 0);
  CHECK(rows.back()[1] > 0.1);
  CHECK(rows.back()[1] == near(std::hypot(rows.back()[2], rows.back()[3]), 1e-3));
  boost::property_tree::ptree plot;
  boost::property_tree::read_xml((folder / "f.svg").string(), plot);
  CHECK(plot.get_child("svg").count("polyline") == 5);
}

}  // namespace deft::test
