#include "rollout.hpp"

#include <deft/threads.hpp>

namespace deft::learning {
namespace {

/// Enough rows for fast matrix products, and few enough that their environments stay in cache.
constexpr int chunk_rows = 64;
/// Neighbouring steps are so alike that the normaliser needs only one in this many.
constexpr int steps_per_statistics_sample = 4;

/// Neighbouring blocks, which one thread takes through the whole horizon without waiting for
/// others.
struct Chunk {
  int first_block = 0;
  int end_block = 0;
  int first_row = 0;
  int rows = 0;
};

std::vector<Chunk> split(const Batch& batch) {
  std::vector<Chunk> chunks;
  const int wanted_rows = std::clamp(batch.size() / 4, 1, chunk_rows);
  for (int block = 0; const auto [first, count] : batch.blocks()) {
    if (chunks.empty() || chunks.back().rows >= wanted_rows)
      chunks.push_back({block, block, first, 0});
    chunks.back().end_block = ++block;
    chunks.back().rows += count;
  }
  return chunks;
}

/// Box-Muller on whole arrays, which vectorises. Each row has a generator of its own.
void fill_normal(Matrix& values, std::span<Random> randoms) {
  static thread_local Matrix first;
  static thread_local Matrix second;
  static thread_local Matrix radius;
  const Eigen::Index half = (values.cols() + 1) / 2;
  radius.resize(values.rows(), half);
  second.resize(values.rows(), half);
  for (Eigen::Index row = 0; row < values.rows(); ++row) {
    for (float& value : radius.row(row)) value = 1 - randoms[row].uniform();
    for (float& angle : second.row(row)) angle = 2 * pi * randoms[row].uniform();
  }
  radius = (-2 * radius.array().log()).sqrt();
  first = radius.array() * second.array().cos();
  second = radius.array() * second.array().sin();
  values << first, second.leftCols(values.cols() - half);
}

class Collector {
 public:
  Collector(const Agent& agent, Batch& batch, const Chunk& chunk, Rollout& rollout)
      : agent_(agent),
        batch_(batch),
        chunk_(chunk),
        rollout_(rollout),
        normalizer_(agent.observations),
        sigma_(agent.sigma()),
        inputs_(chunk.rows, batch.observations().cols()),
        actions_(chunk.rows, agent.actions),
        actor_(agent.actor.pass(agent.settings.acting)),
        critic_(agent.critic.pass(agent.settings.acting)) {}

  void run(const Random& random, RunningStats& statistics) {
    for (int row = chunk_.first_row; row < chunk_.first_row + chunk_.rows; ++row)
      randoms_.push_back(random.fork(rollout_.environments[row] = batch_.environment(row)));
    const int horizon = agent_.settings.horizon;
    for (int step = 0; step < horizon; ++step) {
      if (step % steps_per_statistics_sample == 0) statistics.add(own(batch_.observations()));
      decide(step);
      if (rollout_.to_task) rollout_.to_task(own(batch_.observations()), actions_);
      for (int block = chunk_.first_block; block < chunk_.end_block; ++block) {
        const auto [first, count] = batch_.blocks()[block];
        batch_.step(block, actions_.middleRows(first - chunk_.first_row, count));
      }
      record_results(step);
    }
    value_samples();
    const Matrix& next = evaluate(batch_.observations());
    const auto discount =
        static_cast<float>(std::pow(agent_.settings.discount, batch_.decision_interval()));
    for (int row = 0; row < chunk_.rows; ++row) {
      estimate_advantages(std::span(rollout_.samples).subspan(index(row, 0), horizon),
                          value(next, row), discount, agent_.settings.lambda);
    }
  }

 private:
  [[nodiscard]] ConstMatrixView own(const Matrix& all) const {
    return all.middleRows(chunk_.first_row, chunk_.rows);
  }
  [[nodiscard]] int index(int row, int step) const {
    return (chunk_.first_row + row) * agent_.settings.horizon + step;
  }
  [[nodiscard]] float value(const Matrix& outputs, int row) const {
    return agent_.value_mean + agent_.value_deviation * outputs(row, 0);
  }

  const Matrix& evaluate(const Matrix& raw) {
    normalizer_.apply(own(raw), inputs_);
    return critic_.infer(agent_.parameters, inputs_);
  }

  void decide(int step) {
    normalizer_.apply(own(batch_.observations()), inputs_);
    const Matrix& means = actor_.infer(agent_.parameters, inputs_.leftCols(agent_.actor_inputs));
    const float log_sigma_sum = sigma_.array().log().sum();
    fill_normal(actions_, randoms_);
    for (int row = 0; row < chunk_.rows; ++row) {
      const int at = index(row, step);
      const float log_factor = agent_.log_sigma_factor(means, row);
      rollout_.samples[at] = {.log_probability = log_probability(
                                  actions_.row(row).squaredNorm(),
                                  log_sigma_sum + log_factor * static_cast<float>(agent_.actions))};
      actions_.row(row) = means.row(row).head(agent_.actions) +
                          std::exp(log_factor) * actions_.row(row).cwiseProduct(sigma_);
      rollout_.actions.row(at) = actions_.row(row);
      rollout_.observations.row(at) = inputs_.row(row);
    }
  }

  /// No action waits for the critic, so it runs afterwards, in products large enough to be fast.
  void value_samples() {
    constexpr int rows_at_once = 512;
    for (int first = index(0, 0), end = index(chunk_.rows, 0); first < end; first += rows_at_once) {
      const int rows = std::min(rows_at_once, end - first);
      const Matrix& values =
          critic_.infer(agent_.parameters, rollout_.observations.middleRows(first, rows));
      for (int row = 0; row < rows; ++row) rollout_.samples[first + row].value = value(values, row);
    }
  }

  void record_results(int step) {
    const Matrix* final_values = nullptr;
    for (int row = 0; row < chunk_.rows; ++row) {
      Sample& sample = rollout_.samples[index(row, step)];
      sample.reward = batch_.rewards()[chunk_.first_row + row];
      sample.outcome = batch_.outcomes()[chunk_.first_row + row];
      if (sample.outcome != Outcome::timed_out) continue;
      if (final_values == nullptr) final_values = &evaluate(batch_.final_observations());
      sample.final_value = value(*final_values, row);
    }
  }

  const Agent& agent_;
  Batch& batch_;
  const Chunk& chunk_;
  Rollout& rollout_;
  Normalizer normalizer_;
  Eigen::RowVectorXf sigma_;
  Matrix inputs_, actions_;
  Model::Pass actor_, critic_;
  std::vector<Random> randoms_;
};

}  // namespace

RunningStats Rollout::collect(const Agent& agent, Batch& batch, const Random& random) {
  const int count = batch.size() * agent.settings.horizon;
  observations.resize(count, batch.observations().cols());
  actions.resize(count, agent.actions);
  samples.resize(count);
  environments.resize(batch.size());
  const std::vector<Chunk> chunks = split(batch);
  std::vector<RunningStats> seen(chunks.size(), RunningStats(observations.cols()));
  parallel_for(static_cast<int>(chunks.size()), [&](int chunk) {
    Collector(agent, batch, chunks[chunk], *this).run(random, seen[chunk]);
  });
  RunningStats all(observations.cols());
  for (const RunningStats& part : seen) all.add(part);
  return all;
}

}  // namespace deft::learning
