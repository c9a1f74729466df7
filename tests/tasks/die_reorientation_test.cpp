#include <deft/batch.hpp>
#include <deft/checks.hpp>
#include <deft/evaluation.hpp>
#include <deft/kinematics.hpp>
#include <deft/mechanism.hpp>
#include <deft/trained_policy.hpp>
#include <set>

#include "support/support.hpp"

namespace deft::test {
namespace {

/// The task without physics: the test moves the die itself.
struct DieByHand {
  explicit DieByHand(const std::vector<std::string>& settings = {},
                     const std::string& recipe = "paper")
      : task(Task::from_recipe(catalog(), "die_reorientation", recipe, settings)),
        env(task.prototype().clone()) {
    start_episode(*env, state, dynamics, random);
    die().pose.position = {0, -0.39F, 0.56F};
  }

  BodyState& die() { return state.objects[0]; }

  [[nodiscard]] Eigen::VectorXf observation() const {
    Eigen::VectorXf values(task.actor().size());
    Recorder recorder(std::span(values.data(), values.size()));
    env->observe(state, recorder);
    return values;
  }
  [[nodiscard]] Vec3 normal() const {
    return observation().segment<3>(task.actor().offset("commanded_normal"));
  }

  /// Turns the commanded face to `tilt` from the vertical, on the next step.
  void aim(float tilt) {
    const Vec3 wanted = rotation(Vec3::UnitX(), tilt) * Vec3::UnitZ();
    const Vec3 axis = normal().cross(wanted);
    const float angle = std::atan2(axis.norm(), normal().dot(wanted));
    die().pose.orientation =
        rotation(axis.norm() > 1e-4F ? axis.normalized() : wanted.unitOrthogonal(), angle) *
        die().pose.orientation;
  }

  /// The step's weighted reward terms.
  std::map<std::string, float> step() {
    outcome = env->advance(state, random);
    std::vector<float> values(task.recorded_term_count());
    Recorder recorder(values);
    env->reward(state, recorder);
    std::map<std::string, float> terms;
    for (const Task::Term& term : task.rewards()) {
      if (!term.plugin) terms[term.name] = term.weight * values[term.recorded];
    }
    return terms;
  }

  Task task;
  std::unique_ptr<Env> env;
  State state;
  Dynamics dynamics;
  Random random{3};
  Outcome outcome = Outcome::running;
};

}  // namespace

TEST_CASE("the paper recipe has DICE's sizes, eight rewards and scene") {
  const DieByHand dice;
  CHECK(dice.task.actor().size() == 126);
  CHECK(dice.task.critic().size() == 247);
  CHECK(dice.task.action_size() == 20);
  CHECK(dice.task.rewards().size() == 8);
  const Scene& scene = dice.env->scene();
  CHECK(scene.time_step() == Approx(1.0 / 120));
  const auto poses = link_poses(scene.robot, std::vector<float>(24));
  CHECK((poses[0].position - Vec3(0, 0, 0.5F)).norm() < 1e-5);
  CHECK((poses[scene.robot.link("mftip")].position - Vec3(-0.011F, -0.44201F, 0.51F)).norm() <
        1e-5);
}

TEST_CASE("a command completes after 20 steps within all three gates") {
  const auto [gates, tilt, offset, spin, passes] = GENERATE(
      table<std::string, float, float, float, bool>({{"code", 15.9F, 0.119F, 1.24F, true},
                                                     {"code", 16.1F, 0, 0, false},
                                                     {"code", 0, 0.121F, 0, false},
                                                     {"code", 0, 0, 1.26F, false},
                                                     {"article", 15.9F, 0.049F, 0.99F, true},
                                                     {"article", 0, 0.051F, 0, false},
                                                     {"article", 0, 0, 1.01F, false}}));
  // The fast recipe eases the gates in training, which must not reach evaluation.
  DieByHand dice({"gates=" + gates}, GENERATE("paper", "fast"));
  dice.aim(radians(tilt));
  dice.die().pose.position.x() += offset;
  dice.die().angular_velocity.y() = spin;
  for (int step = 0; step < 19; ++step) dice.step();
  CHECK(dice.env->score() == 0);
  dice.step();
  CHECK(dice.env->score() == (passes ? 1 : 0));
}

TEST_CASE("the die's rewards have DICE's values") {
  DieByHand dice;
  dice.aim(1);
  dice.step();
  dice.aim(0.5F);
  dice.die().angular_velocity = {0, 2, 0};
  dice.die().pose.position.z() += 0.03F;
  auto terms = dice.step();
  CHECK(terms["turn_progress"] == near(0.1 * 40 * 0.5, 1e-4));
  CHECK(terms["position"] == near(0.1 * -2 * 0.03, 1e-6));
  CHECK(
      terms["settling"] ==
      near(0.1 * -0.05 * 4 * (std::cos(0.5) - std::sqrt(0.5)) / (0.96126 - std::sqrt(0.5)), 1e-5));

  dice.aim(0.1F);
  dice.die().angular_velocity.setZero();
  for (int step = 0; step < 5; ++step) CHECK(dice.step()["hold_progress"] == Approx(0.2));
  dice.die().angular_velocity.x() = 2;
  CHECK(dice.step()["hold_progress"] == Approx(-1));

  dice.die().angular_velocity.setZero();
  for (int step = 0; step < 19; ++step) CHECK(dice.step()["success"] == 0);
  CHECK(dice.step()["success"] == 25);
  terms = dice.step();  // The new command claws nothing back and is no turn.
  CHECK(terms["hold_progress"] == 0);
  CHECK(terms["turn_progress"] == 0);

  dice.die().pose.position.z() = 0.56F - 0.241F;
  CHECK(dice.step()["drop"] == -10);
  CHECK(dice.outcome == Outcome::terminated);
}

TEST_CASE("a perfect player completes 72 commands in 24 s, each of another face") {
  DieByHand dice;
  int steps = 0;
  while (dice.outcome == Outcome::running) {
    if (steps > 0 && steps % 20 == 0) CHECK(dice.normal().z() < 0.01);
    dice.aim(0);
    dice.step();
    ++steps;
  }
  CHECK(steps == 1440);
  CHECK(dice.outcome == Outcome::timed_out);

  Json whole = {{"seconds", 24}, {"faulted", false}};
  dice.env->report(whole);
  Json dropped = whole;
  dropped.update({{"dropped", true},
                  {"seconds", 6},
                  {"commands", {whole["commands"][0], whole["commands"][1]}}});
  Json summary;
  dice.env->summarize({whole, dropped}, summary);
  CHECK(summary["commands_per_episode"] == 37);
  CHECK(summary["commands_per_minute"] == 148);
  CHECK(summary["drop_rate"] == 0.5);
  CHECK(summary["completion_rate"] == 74.0 / 76);
  CHECK(summary["median_latency_s"].get<double>() == Approx(1.0 / 3));
  CHECK(summary["before_drop"]["mean_commands"] == 2);
  for (const Json& face : summary["per_face"]) CHECK(face.at("completed").get<double>() > 3);
}

TEST_CASE("actions span each joint's range, smoothed by 0.51 a step") {
  DieByHand dice;
  std::vector<float> targets(20);
  dice.env->act(std::vector<float>(20, 5), dice.state, targets);
  const Actuator& wrist = dice.env->scene().robot.actuators[0];
  CHECK(targets[0] == Approx(0.49 * dice.state.joint_positions[wrist.joint] + 0.51 * wrist.upper));
}

TEST_CASE("the symmetric observation is the same for every way that the die can be numbered") {
  DieByHand dice({}, "fast");
  Random random(4);
  for (int trial = 0; trial < 100; ++trial) {
    dice.die().pose.orientation = random.orientation();
    const Eigen::VectorXf before = dice.observation();
    for (int turn = 0; turn < 3; ++turn)
      dice.die().pose.orientation *= rotation(Vec3::Unit(random.below(3)), pi / 2);
    CHECK((dice.observation() - before).norm() < 1e-5);
  }
}

TEST_CASE("conditions set the die's mass and friction afresh on every reset") {
  const auto [condition, least_mass, most_mass, least_friction, most_friction] = GENERATE(
      table<std::string, float, float, float, float>({{"nominal", 1, 1, 1, 1},
                                                      {"robust", 0.8F, 1.2F, 0.8F, 1.2F},
                                                      {"adverse", 1.5F, 1.5F, 0.7F, 0.7F}}));
  DieByHand dice({"condition=" + condition}, "fast");
  std::set<float> masses;
  std::set<float> frictions;
  std::set<float> starts;
  for (int reset = 0; reset < 1000; ++reset) {
    start_episode(*dice.env, dice.state, dice.dynamics, dice.random);
    masses.insert(dice.dynamics.objects[0].mass / 0.216F);
    frictions.insert(dice.dynamics.objects[0].friction);
    starts.insert(dice.die().pose.orientation.w());
    const Object& die = dice.env->scene().objects[0];
    const Inertia inertia = inertia_of(die, dice.dynamics.objects[0]);
    REQUIRE(inertia.tensor(0, 0) / inertia.mass == Approx(square(0.06F) / 6));
  }
  CHECK(*masses.begin() == near(least_mass, 0.005));
  CHECK(*masses.rbegin() == near(most_mass, 0.005));
  CHECK(*frictions.begin() == near(least_friction, 0.005));
  CHECK(*frictions.rbegin() == near(most_friction, 0.03));
  CHECK(starts.size() > 990);
}

TEST_CASE("the first observation after a reset holds nothing of the episode before") {
  const Task task = Task::from_recipe(catalog(), "die_reorientation", "paper");
  const auto second_start = [&](int steps, float action) {
    Batch batch(task, {});
    for (int step = 0; step < steps; ++step) batch.step(Matrix::Constant(1, 20, action));
    CHECK(batch.state(0).force_on(Part::of_object(0)).norm() > 0.1);
    batch.step(Matrix::Constant(1, 20, std::nanf("")));  // Ends the episode in mid-grasp.
    return Matrix(batch.observations());
  };
  const Matrix start = second_start(20, 0.1F);
  CHECK(start == second_start(25, 0));
  CHECK(start.middleCols(task.critic().offset("fingertip_wrenches"), 60).isZero(0));
}

TEST_CASE("the die task passes the conformance checks") {
  const Json result =
      check_task(Task::from_recipe(catalog(), "die_reorientation", GENERATE("fast", "paper")));
  CHECK(result["problems"] == Json::array());
}

TEST_CASE("the shipped die policy works on every backend") {
  const std::string backend = EVERY_BACKEND();
  CAPTURE(backend);
  const TrainedPolicy shipped(catalog(), read_policy(catalog(), "die_reorientation"));
  const Json result = evaluate(shipped.task(), shipped.policy(), {backend, 8});
  // The documented means are 47 to 48, and 33.5 on MuJoCo.
  CHECK(result.at("median_commands_per_episode").get<double>() >= (backend == "mujoco" ? 25 : 45));
}

}  // namespace deft::test
