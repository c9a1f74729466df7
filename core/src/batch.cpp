#include <fmt/format.h>

#include <deft/batch.hpp>
#include <deft/memory.hpp>
#include <deft/progress.hpp>
#include <deft/threads.hpp>
#include <optional>
#include <ranges>

namespace deft {
namespace {

/// The index of the first value that is not finite, or -1.
int first_non_finite(std::span<const float> values) {
  // Zero times a sum is zero unless a term is not finite. That vectorises, and a search does not.
  const Eigen::Map<const Eigen::ArrayXf> array(values.data(), std::ssize(values));
  if ((array * 0).sum() == 0) return -1;
  return static_cast<int>(
      std::ranges::find_if(values, [](float value) { return !std::isfinite(value); }) -
      values.begin());
}

bool is_finite(const BodyState& body) {
  return std::isfinite((body.pose.position + body.velocity + body.angular_velocity).sum() +
                       body.pose.orientation.coeffs().sum());
}

/// Names the first part of the state that is not finite; empty if all are.
std::string non_finite_part(const Scene& scene, const State& state) {
  for (const auto* values : {&state.joint_positions, &state.joint_velocities}) {
    if (const int joint = first_non_finite(*values); joint >= 0) {
      return fmt::format("state of joint '{}'", scene.robot.joints[joint].name);
    }
  }
  for (std::size_t object = 0; object < state.objects.size(); ++object) {
    if (!is_finite(state.objects[object]))
      return fmt::format("state of object '{}'", scene.objects[object].name);
  }
  return {};
}

/// Adds its lifetime to a total, if asked to.
class Timer {
 public:
  Timer(bool running, double& total) : total_(total) {
    if (running) clock_.emplace();
  }
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() {
    if (clock_) total_ += clock_->seconds();
  }

 private:
  double& total_;
  std::optional<Stopwatch> clock_;
};

std::span<float> row_of(Matrix& matrix, int row) {
  return {matrix.data() + row * matrix.cols(), static_cast<std::size_t>(matrix.cols())};
}

void require_actions(const ConstMatrixView& actions, int rows, int columns) {
  if (actions.rows() != rows || actions.cols() != columns) {
    throw InputError(fmt::format("expected {} x {} actions, got {} x {}", rows, columns,
                                 actions.rows(), actions.cols()));
  }
}

}  // namespace

std::string Fault::message() const {
  const std::string place =
      environment < 0 ? "" : fmt::format("environment {}, step {}: ", environment, step);
  return fmt::format("{}{} is not finite; that environment was reset", place, term);
}

BatchTotals& BatchTotals::operator+=(const BatchTotals& other) {
  decisions += other.decisions;
  control_steps += other.control_steps;
  episodes += other.episodes;
  score += other.score;
  physics_seconds += other.physics_seconds;
  busy_seconds += other.busy_seconds;
  rewards.resize(other.rewards.size());
  std::ranges::transform(rewards, other.rewards, rewards.begin(), std::plus());
  faults.insert(faults.end(), other.faults.begin(), other.faults.end());
  return *this;
}

struct Batch::Row {
  EnvRunner runner;
  int environment = 0;
  std::uint64_t episodes = 0;
  int steps = 0;
  std::vector<float> action{};
  std::vector<float> previous_action{};
  std::vector<float> previous_targets{};
};

/// What one block's thread needs for itself. The alignment keeps threads off each other's lines.
struct alignas(64) Batch::Worker {
  std::shared_ptr<Physics> physics;
  int physics_block = 0;
  int first_row_of_scene = 0;
  std::vector<float> terms{};
  BatchTotals totals{};
};

double Batch::memory_needed(const Task& task, const BatchSettings& settings) {
  constexpr int lanes_per_scene = 16;  // The widest block of any backend.
  constexpr double growth = 1.25;      // Lists of contacts fill as episodes go on.
  const int sample = std::max(1024, lanes_per_scene * task.prototype().scene_count());
  if (settings.environments <= 8 * sample) return 0;
  const auto heap_with = [&](int environments) {
    const Batch batch(task, {settings.physics, environments});
    return heap_bytes();
  };
  const double one = heap_with(sample);
  return growth * std::max(0.0, heap_with(2 * sample) - one) / sample * settings.environments;
}

Batch::Batch(const Task& task, const BatchSettings& settings)
    : task_(task),
      seed_(settings.seed),
      decision_interval_(task.decision_interval()),
      timed_(settings.benchmark) {
  const int count = settings.environments;
  if (count < 1 || count > max_environments) {
    throw InputError(fmt::format("the number of environments must be from 1 to {}, not {}",
                                 max_environments, count));
  }
  if (const double bytes = memory_needed(task, settings); bytes > 0)
    require_memory(bytes, fmt::format("{} environments", count));
  // A copy keeps the backend's defaults out of the task's options, which other backends will read.
  const Options solver(task.options().section("solver").json(), "option solver");
  const int scenes = task.prototype().scene_count();
  rows_.reserve(count);
  for (int offset = 0; offset < std::min(scenes, count); ++offset) {
    const int first_row = static_cast<int>(rows_.size());
    for (int index = offset; index < count; index += scenes) {
      const int environment = settings.first_environment + index;
      rows_.push_back({EnvRunner(task, environment % scenes), environment});
    }
    const int copies = static_cast<int>(rows_.size()) - first_row;
    const auto physics = task.catalog().make<Physics>(
        settings.physics,
        {task.catalog(), rows_.back().runner.scene(), copies, solver, settings.benchmark});
    for (int block = 0, size = physics->block_size(); block * size < copies; ++block) {
      blocks_.push_back({first_row + block * size, std::min(size, copies - block * size)});
      workers_.push_back(
          {physics, block, first_row, std::vector<float>(task.recorded_term_count())});
      workers_.back().totals.rewards.resize(task.rewards().size());
    }
  }
  solver.reject_unknown();

  states_.resize(count);
  targets_.setZero(count, std::ssize(task.prototype().scene().robot.actuators));
  observations_.setZero(count, task.critic().size());
  final_observations_.setZero(count, task.critic().size());
  rewards_.resize(count);
  outcomes_.resize(count, Outcome::running);
  parallel_for(static_cast<int>(blocks_.size()), [this](int block) {
    for (int i = 0; i < blocks_[block].count; ++i)
      restart(workers_[block], blocks_[block].first + i);
  });
}

Batch::~Batch() = default;

void Batch::step(const ConstMatrixView& actions) {
  require_actions(actions, size(), task_.action_size());
  parallel_for(static_cast<int>(blocks_.size()), [&](int block) {
    step(block, actions.middleRows(blocks_[block].first, blocks_[block].count));
  });
}

void Batch::step(int block, const ConstMatrixView& actions) {
  if (block < 0 || block >= std::ssize(blocks_))
    throw InputError(fmt::format("the blocks are 0 to {}, not {}", blocks_.size() - 1, block));
  require_actions(actions, blocks_[block].count, task_.action_size());
  Worker& worker = workers_[block];
  const Timer busy(timed_, worker.totals.busy_seconds);
  const int first = blocks_[block].first;
  const int count = blocks_[block].count;
  const auto each_running = [&](auto&& work) {
    for (int row = first; row < first + count; ++row) {
      if (outcomes_[row] == Outcome::running) work(row);
    }
  };
  for (int row = first; row < first + count; ++row) {
    rewards_[row] = 0;
    outcomes_[row] = Outcome::running;
    std::ranges::copy(actions.row(row - first), rows_[row].action.begin());
    if (const int bad = first_non_finite(rows_[row].action); bad >= 0)
      fail(worker, row, fmt::format("action {}", bad));
  }
  for (int held = 0; held < decision_interval_; ++held) {
    each_running([&](int row) { act(worker, row); });
    {
      const Timer timer(timed_, worker.totals.physics_seconds);
      worker.physics->step(
          worker.physics_block,
          {targets_of(first).data(), static_cast<std::size_t>(count * targets_.cols())},
          std::span(states_).subspan(first, count));
    }
    each_running([&](int row) { settle(worker, row); });
  }
  each_running([&](int row) {
    if (!observe(worker, row, observations_)) conclude(worker, row, Outcome::terminated, true);
  });
  for (int row = first; row < first + count; ++row) {
    if (outcomes_[row] != Outcome::running) restart(worker, row);
  }
  worker.totals.decisions += count;
}

void Batch::restart(Worker& worker, int row) {
  constexpr int max_attempts = 20;
  Row& slot = rows_[row];
  for (int attempt = 1;; ++attempt) {
    slot.steps = 0;
    slot.runner.start(seed_.fork(slot.environment).fork(slot.episodes), states_[row],
                      targets_of(row));
    ++slot.episodes;
    if (observe(worker, row, observations_)) break;
    if (attempt == max_attempts) {
      throw std::runtime_error(
          fmt::format("task '{}': {} is not finite at the start of {} episodes in a row",
                      task_.name(), worker.totals.faults.back().term, max_attempts));
    }
  }
  worker.physics->reset(row - worker.first_row_of_scene, states_[row], slot.runner.dynamics());
  slot.action.resize(task_.action_size());
  slot.previous_action.assign(task_.action_size(), 0);
}

void Batch::act(Worker& worker, int row) {
  Row& slot = rows_[row];
  const std::span<float> targets = targets_of(row);
  slot.previous_targets.assign(targets.begin(), targets.end());
  slot.runner.act(slot.action, states_[row], targets);
  if (const int bad = first_non_finite(targets); bad >= 0) {
    const Robot& robot = slot.runner.scene().robot;
    std::ranges::copy(slot.previous_targets, targets.begin());
    fail(worker, row,
         fmt::format("target of joint '{}'", robot.joints[robot.actuators[bad].joint].name));
  }
}

void Batch::settle(Worker& worker, int row) {
  Row& slot = rows_[row];
  const State& state = states_[row];
  ++slot.steps;
  ++worker.totals.control_steps;
  if (std::string part = non_finite_part(slot.runner.scene(), state); !part.empty()) {
    fail(worker, row, std::move(part));
    return;
  }
  const Outcome outcome = slot.runner.advance(state);
  slot.runner.record_rewards(state, worker.terms);
  const Transition transition{state, slot.action, slot.previous_action, targets_of(row),
                              slot.previous_targets};
  for (const auto [index, term] : std::views::enumerate(task_.rewards())) {
    const float value =
        term.weight * (term.plugin ? (*term.plugin)(transition) : worker.terms[term.recorded]);
    if (!std::isfinite(value)) {
      fail(worker, row, fmt::format("reward '{}'", term.name));
      return;
    }
    rewards_[row] += value;
    worker.totals.rewards[index] += value;
  }
  slot.previous_action = slot.action;

  const bool faulted = outcome == Outcome::timed_out && !observe(worker, row, final_observations_);
  conclude(worker, row, faulted ? Outcome::terminated : outcome, faulted);
}

bool Batch::observe(Worker& worker, int row, Matrix& into) {
  const Row& slot = rows_[row];
  slot.runner.observe(states_[row], row_of(into, row), /*privileged=*/true);
  const int bad = first_non_finite(row_of(into, row));
  if (bad >= 0) {
    worker.totals.faults.push_back({slot.environment, slot.steps,
                                    fmt::format("observation '{}'", task_.critic().name_at(bad))});
  }
  return bad < 0;
}

void Batch::fail(Worker& worker, int row, std::string term) {
  worker.totals.faults.push_back({rows_[row].environment, rows_[row].steps, std::move(term)});
  conclude(worker, row, Outcome::terminated, true);
}

void Batch::conclude(Worker& worker, int row, Outcome outcome, bool faulted) {
  outcomes_[row] = outcome;
  if (faulted) rewards_[row] = 0;
  if (outcome != Outcome::running) {
    ++worker.totals.episodes;
    worker.totals.score += faulted ? 0 : rows_[row].runner.env().score();
  }
  if (watcher_) watcher_(row, outcome, faulted);
}

BatchTotals Batch::take_totals() {
  BatchTotals sum;
  for (Worker& worker : workers_) {
    sum += worker.totals;
    worker.totals = {.rewards = std::vector<double>(task_.rewards().size())};
  }
  return sum;
}

const Env& Batch::env(int row) const { return rows_[row].runner.env(); }
int Batch::environment(int row) const { return rows_[row].environment; }
int Batch::episode_steps(int row) const { return rows_[row].steps; }
const Dynamics& Batch::dynamics(int row) const { return rows_[row].runner.dynamics(); }
std::span<float> Batch::targets_of(int row) { return row_of(targets_, row); }

std::span<const float> Batch::targets(int row) const {
  return {targets_.data() + row * targets_.cols(), static_cast<std::size_t>(targets_.cols())};
}

}  // namespace deft
