#include <fmt/format.h>

#include <deft/batch.hpp>
#include <deft/testing.hpp>
#include <nlohmann/json.hpp>

namespace deft {
namespace {

using Problems = std::vector<std::string>;
constexpr int checked_steps = 60;

Json field_sizes(const Layout& layout, std::size_t skipped = 0) {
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

/// Plays an episode from its start, and returns all that it observed and earned.
Matrix play_episode(const Task& task, testing::Episode& episode, std::uint64_t seed) {
  episode.restart(seed);
  Random random(seed);
  std::vector<float> action(task.action_size());
  Matrix rows = Matrix::Zero(checked_steps, task.critic().size() + task.recorded_term_count());
  for (auto row : rows.rowwise()) {
    float* next = std::ranges::copy(episode.observations(), row.data()).out;
    for (float& value : action) value = random.uniform(-1, 1);
    const Outcome outcome = episode.step(action);
    for (const auto& [name, value] : episode.rewards()) *next++ = value;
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
  testing::Episode episode(task, seed, backend);
  const Matrix first = play_episode(task, episode, seed);
  play_episode(task, episode, seed + 1);
  compare(task, first, play_episode(task, episode, seed),
          backend + ": a reset must forget the last episode", problems);
}

}  // namespace

Json check_task(const Task& task, std::uint64_t seed) {
  Json result = {{"task", task.name()},
                 {"actions", task.action_size()},
                 {"actor_size", task.actor().size()},
                 {"critic_size", task.critic().size()},
                 {"actor", field_sizes(task.actor())},
                 {"privileged", field_sizes(task.critic(), task.actor().fields.size())}};
  for (const Task::Term& term : task.rewards()) result["rewards"][term.name] = term.weight;
  Problems problems;
  for (const std::string& backend : task.catalog().names(Physics::kind)) {
    try {
      check_backend(task, backend, seed, problems);
      result["backends"][backend] = "checked";
    } catch (const UnsupportedScene& error) {
      result["backends"][backend] = error.what();
    } catch (const std::exception& error) {
      problems.push_back(fmt::format("{}: {}", backend, error.what()));
    }
  }
  result.update({{"problems", problems}, {"passed", problems.empty()}});
  return result;
}

}  // namespace deft
