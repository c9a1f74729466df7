#include <fmt/format.h>

#include <deft/batch.hpp>
#include <deft/checks.hpp>
#include <deft/kinematics.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

using Problems = std::vector<std::string>;
constexpr int checked_steps = 60;

void conclude(Json& result, const Problems& problems) {
  result["problems"] = problems;
  result["passed"] = problems.empty();
}

/// The largest joint speed after two seconds of holding the pose nearest zero.
float residual_speed(const Catalog& catalog, const std::string& backend, const Scene& scene) {
  State state(scene);
  std::vector<float> targets;
  for (const Actuator& actuator : scene.robot.actuators) {
    const float rest = std::clamp(0.F, actuator.lower, actuator.upper);
    targets.push_back(state.joint_positions[actuator.joint] = rest);
  }
  update_links(scene.robot, state);
  const auto physics = catalog.make<Physics>(backend, {catalog, scene});
  physics->reset(0, state, Dynamics(scene));
  for (int step = 0; step < 2 * checked_steps; ++step) physics->step(0, targets, {&state, 1});
  const Eigen::Map<Eigen::VectorXf> speeds(state.joint_velocities.data(),
                                           std::ssize(state.joint_velocities));
  return speeds.size() == 0 ? 0 : speeds.cwiseAbs().maxCoeff<Eigen::PropagateNaN>();
}

Json describe(const Layout& layout, std::size_t skipped = 0) {
  Json fields = Json::object();
  for (const auto& [name, size] : std::span(layout.fields).subspan(skipped)) fields[name] = size;
  return fields;
}

/// Environment 0's observations and rewards under random actions, a row per decision.
Matrix trace(const Task& task, const BatchSettings& settings, Problems& problems) {
  Batch batch(task, settings);
  Matrix rows(checked_steps, task.critic().size() + 1);
  Matrix actions(batch.size(), task.action_size());
  for (int step = 0; step < checked_steps; ++step) {
    for (int row = 0; row < batch.size(); ++row) {
      Random random = Random(step).fork(batch.environment(row));
      for (float& action : actions.row(row)) action = random.uniform(-1, 1);
    }
    batch.step(actions);
    rows.row(step) << batch.observations().row(0), batch.rewards()[0];
  }
  if (const auto faults = batch.take_totals().faults; !faults.empty()) {
    problems.push_back(fmt::format("{}: {}", settings.physics, faults.front().message()));
  }
  return rows;
}

/// Plays one episode on `env` by hand, and returns all that it observed and earned.
Matrix play_episode(const Task& task, Env& env, Physics& physics, Random random) {
  State state;
  Dynamics dynamics;
  start_episode(env, state, dynamics, random);
  physics.reset(0, state, dynamics);
  std::vector<float> action(task.action_size());
  std::vector<float> targets;
  for (const Actuator& actuator : env.scene().robot.actuators)
    targets.push_back(state.joint_positions[actuator.joint]);
  Matrix rows = Matrix::Zero(checked_steps, task.critic().size() + task.recorded_term_count());
  for (auto row : rows.rowwise()) {
    Recorder recorder(std::span(row.data(), row.size()));
    env.observe(state, recorder);
    env.observe_privileged(state, recorder);
    for (float& value : action) value = random.uniform(-1, 1);
    env.act(action, state, targets);
    physics.step(0, targets, {&state, 1});
    const Outcome outcome = env.advance(state, random);
    env.reward(state, recorder);
    if (outcome != Outcome::running) break;
  }
  return rows;
}

void compare(const Task& task, const Matrix& one, const Matrix& other, const std::string& rule,
             Problems& problems) {
  for (int step = 0; step < one.rows(); ++step) {
    for (int column = 0; column < one.cols(); ++column) {
      if (one(step, column) == other(step, column)) continue;
      problems.push_back(fmt::format(
          "{}: '{}' differs at step {}", rule,
          column < task.critic().size() ? task.critic().name_at(column) : "reward", step));
      return;
    }
  }
}

void check_backend(const Task& task, const std::string& backend, std::uint64_t seed,
                   Problems& problems) {
  compare(task, trace(task, {backend, 1, seed}, problems),
          trace(task, {backend, 3, seed}, problems),
          backend + ": the same seed must give the same episode", problems);
  const auto env = task.prototype().clone();
  env->select_scene(0);
  const auto physics = task.catalog().make<Physics>(backend, {task.catalog(), env->scene()});
  const Matrix first = play_episode(task, *env, *physics, Random(seed));
  play_episode(task, *env, *physics, Random(seed + 1));
  compare(task, first, play_episode(task, *env, *physics, Random(seed)),
          backend + ": a reset must forget the last episode", problems);
}

}  // namespace

Json check_robot(const Catalog& catalog, const std::string& name) {
  const Scene scene{.robot = *catalog.make<Robot>(name)};
  const Robot& robot = scene.robot;
  robot.validate();
  Json result = {{"robot", name},
                 {"joints", robot.joints.size()},
                 {"actuators", robot.actuators.size()},
                 {"couplings", robot.couplings.size()},
                 {"links", robot.links.size()},
                 {"mass_kg", robot.mass()},
                 {"fingers", names_of(robot.fingers())},
                 {"self_collision_pairs", robot.self_collisions.size()}};
  for (const Joint& joint : robot.joints) result["limits"][joint.name] = {joint.lower, joint.upper};
  Problems problems;
  for (const std::string& backend : catalog.names(Physics::kind)) {
    constexpr float still = 0.05F;  // rad/s
    if (const float speed = residual_speed(catalog, backend, scene); !(speed < still)) {
      problems.push_back(fmt::format(
          "{}: a joint still moves at {:.3g} rad/s after two seconds at rest", backend, speed));
    }
  }
  conclude(result, problems);
  return result;
}

Json check_task(const Task& task, std::uint64_t seed) {
  Json result = {{"task", task.name()},
                 {"actions", task.action_size()},
                 {"actor_size", task.actor().size()},
                 {"critic_size", task.critic().size()},
                 {"actor", describe(task.actor())},
                 {"privileged", describe(task.critic(), task.actor().fields.size())}};
  for (const Task::Term& term : task.rewards()) result["rewards"][term.name] = term.weight;
  Problems problems;
  for (const std::string& backend : task.catalog().names(Physics::kind)) {
    try {
      check_backend(task, backend, seed, problems);
      result["backends"][backend] = "checked";
    } catch (const UnsupportedScene& error) {
      result["backends"][backend] = error.what();
    }
  }
  conclude(result, problems);
  return result;
}

}  // namespace deft
