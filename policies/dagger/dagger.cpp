// Dex-X's Algorithm 2: the teacher labels the states that a mixture of it and the student visits.
#include <fmt/format.h>

#include <deft/batch.hpp>
#include <deft/threads.hpp>
#include <nn/compute.hpp>
#include <nn/footprint.hpp>
#include <nn/layer_widths.hpp>
#include <nn/model.hpp>
#include <nn/storage.hpp>
#include <trainers.hpp>

#include "teachers.hpp"

namespace deft::learning {
namespace {

/// A minibatch is split into this many parts whatever the threads, so they do not change a run.
constexpr int shards = 4;
constexpr double most_buffer_bytes = 5e9;
constexpr float output_gain = 0.01F;      // The student's first actions are close to zero.
constexpr float last_rate_share = 0.01F;  // Where the linear schedule ends, still learning.

/// The recipe's "dagger" section. docs/student.md explains each key.
struct DaggerSettings {
  /// The rollout, buffer and minibatch are this rank's part of the recipe's.
  DaggerSettings(const Options& options, const Communicator& ranks)
      : environments(options.integer("environments", 256, {1, 65'536})),
        rollout(ranks.share(options.integer("rollout", 2048, {1, 1 << 20}))),
        rounds(options.integer("rounds", 0, non_negative)),
        mixing_decay(options.number("mixing_decay", 0.97, unit_interval)),
        buffer(ranks.share(options.integer("buffer", 200'000, {1, 1 << 26}))),
        epochs(options.number("epochs", 3, {0.01, 1000})),
        over_buffer(options.choice("epoch", {"rollout", "buffer"}) == "buffer"),
        minibatch(
            std::max(shards, ranks.share(options.integer("minibatch", 512, {shards, 1 << 16})))),
        muon(options.choice("optimizer", {"muon", "adam"}) == "muon"),
        learning_rate(options.number("learning_rate", 0.003, {0, 1})),
        decaying(options.choice("schedule", {"linear", "constant"}) == "linear"),
        weight_decay(options.number("weight_decay", 0.01, unit_interval)),
        max_gradient_norm(options.number("max_gradient_norm", 1, positive)) {}

  int environments, rollout, rounds;
  float mixing_decay;
  int buffer;
  float epochs;
  bool over_buffer;
  int minibatch;
  bool muon;
  float learning_rate;
  bool decaying;
  float weight_decay, max_gradient_norm;
};

Model make_student(const Task& task, const Options& options) {
  // A recipe may describe the default network's PointNet, and be used with another network.
  for (const char* key : {"point_layers", "features", "layer_norm"}) options.ignore(key);
  return {task.catalog(),
          network_name(task.catalog(), options),
          {Network::Role::student, task.actor(), task.action_size(),
           layer_widths(options, "head", {256, 128}, /*least=*/1),
           options.choice("activation", {"relu", "elu"}), options}};
}

class Dagger : public Trainer {
 public:
  explicit Dagger(const Context& context)
      : settings_(context.options, context.ranks),
        ranks_(context.ranks),
        acting_(choose_compute(context.options, "cpu")),
        learning_(choose_compute(context.options, context.device)),
        teachers_(context.task, context.options),
        inputs_(context.task.actor().size()),
        vector_size_(inputs_ - cloud_size(context.task.actor())),
        actions_(context.task.action_size()),
        environments_(own_environments(settings_.environments, context)),
        horizon_((settings_.rollout + environments_ - 1) / environments_),
        network_(make_student(context.task, context.options)),
        parameters_(checked_parameter_count(network_.end(), shards)),
        optimizer_(network_.slices(), settings_.muon, learning_),
        observations_(vector_size_),
        random_(context.seed),
        gradients_(shards, Vector(parameters_.size())) {
    const Eigen::Index rows = std::max(settings_.buffer, horizon_ * environments_);
    if (const double bytes = 4.0 * static_cast<double>(rows) * (inputs_ + actions_);
        bytes > most_buffer_bytes) {
      context.options.fail(
          "buffer",
          fmt::format("{} examples would take {:.1f} GB, and 5 is the limit", rows, bytes / 1e9));
    }
    examples_.resize(rows, inputs_ + actions_);
    Random draws = random_.fork(0);
    network_.initialize(parameters_, output_gain, draws);
  }

  [[nodiscard]] bool joins_ranks() const override { return true; }
  [[nodiscard]] int environments() const override { return environments_; }
  [[nodiscard]] double memory_needed() const override {
    const double collected = 1.0 * settings_.rounds * horizon_ * environments_;
    const auto capacity = static_cast<double>(examples_.rows());
    const double rows = settings_.rounds == 0 ? capacity : std::min(capacity, collected);
    return sizeof(float) * ((rows + settings_.minibatch) * static_cast<double>(examples_.cols()) +
                            copies_of_activations * settings_.minibatch * network_.width());
  }
  [[nodiscard]] bool learns() const override {
    return settings_.rounds == 0 || rounds_ < settings_.rounds || updates_left_ > 0;
  }

  /// Epochs over a large buffer take minutes, so a round may be spread over many calls.
  Metrics iterate(Batch& batch, double progress) override {
    share_parameters(parameters_, ranks_);
    if (updates_left_ == 0) {
      collect(batch);
      const auto epoch =
          static_cast<float>(settings_.over_buffer ? kept() : horizon_ * environments_);
      updates_left_ = static_cast<int>(
          std::ceil(settings_.epochs * epoch / static_cast<float>(settings_.minibatch)));
    }
    constexpr std::int64_t values_per_call = 1 << 23;
    const int updates = static_cast<int>(std::clamp<std::int64_t>(
        values_per_call / (examples_.cols() * settings_.minibatch), 1, updates_left_));
    const float rate =
        settings_.learning_rate *
        (settings_.decaying ? std::max(last_rate_share, 1 - static_cast<float>(progress)) : 1);
    double loss = 0;
    for (int update = 0; update < updates; ++update)
      loss += learn(rate) / static_cast<float>(updates);
    updates_left_ -= updates;
    ranks_.sum(std::span(&loss, 1));
    return {{"loss", loss}, {"dagger/mixing", mixing(rounds_ - 1)}, {"dagger/rounds", rounds_}};
  }

  void save_policy(TensorFile& file) const override {
    network_.save_policy(file, parameters_, actions_);
    put_normalizer(file, observations_, vector_size_);
  }

  void save(TensorFile& file) const override {
    put(file, network_.slices(), parameters_.data());
    file.description["dagger"] = {{"rounds", rounds_}, {network_key, network_.name()}};
    put_progress(file, file.description["dagger"], optimizer_, observations_);
  }

  void restore(const TensorFile& file) override {
    try {
      const Json& record = file.description.at("dagger");
      network_.require_same_network(file, record);
      take(file, network_.slices(), parameters_);
      rounds_ = record.at("rounds");
      take_progress(file, record, optimizer_, observations_);
    } catch (const Json::exception& error) {
      throw InputError(
          fmt::format("{}: not a complete DAgger checkpoint: {}", file.source, error.what()));
    }
  }

 private:
  [[nodiscard]] int kept() const {
    return static_cast<int>(std::min(collected_, examples_.rows()));
  }
  /// The teacher's share of the action.
  [[nodiscard]] float mixing(int round) const {
    return std::pow(settings_.mixing_decay, static_cast<float>(round));
  }

  /// What the network is given, from rows that begin with the student's observations.
  void normalize(const Normalizer& normalizer, const ConstMatrixView& rows, Matrix& inputs) const {
    inputs = rows.leftCols(inputs_);
    normalizer.apply(rows.leftCols(vector_size_), inputs.leftCols(vector_size_));
  }

  void collect(Batch& batch) {
    const Normalizer normalizer(observations_);
    const float share = mixing(rounds_++);
    parallel_for(static_cast<int>(batch.blocks().size()), [&](int block) {
      static thread_local Matrix inputs;
      Model::Pass pass = network_.pass(acting_);
      const auto [first, count] = batch.blocks()[block];
      Matrix actions(count, actions_);
      for (int step = 0; step < horizon_; ++step) {
        const auto now = batch.observations().middleRows(first, count);
        teachers_.label(batch.env(first), now, actions);
        for (int row = 0; row < count; ++row) {
          examples_.row((collected_ + Eigen::Index{first + row} * horizon_ + step) %
                        examples_.rows())
              << now.row(row).head(inputs_),
              actions.row(row);
        }
        if (share < 1) {
          normalize(normalizer, now, inputs);
          actions += (1 - share) * (pass.infer(parameters_, inputs) - actions);
        }
        batch.step(block, actions);
      }
    });
    collected_ += Eigen::Index{horizon_} * batch.size();
    RunningStats seen(vector_size_);
    seen.add(batch.observations().leftCols(vector_size_));
    observations_.add(seen.over(ranks_));
  }

  /// One step on a random minibatch. Returns this rank's part of its mean squared error.
  float learn(float rate) {
    const Normalizer normalizer(observations_);
    const int rows = settings_.minibatch / shards;
    const auto values = static_cast<float>(rows * shards * actions_ * ranks_.size());
    const Random draws = random_.fork(optimizer_.steps + 1);
    std::array<float, shards> losses{};
    parallel_for(shards, [&](int shard) {
      static thread_local Matrix drawn;
      static thread_local Matrix errors;
      static thread_local Matrix inputs;
      Model::Pass pass = network_.pass(learning_);
      Random random = draws.fork(ranks_.rank() * shards + shard);
      drawn.resize(rows, examples_.cols());
      for (auto row : drawn.rowwise()) row = examples_.row(random.below(kept()));
      normalize(normalizer, drawn, inputs);
      errors = pass.forward(parameters_, inputs) - drawn.rightCols(actions_);
      losses[shard] = errors.squaredNorm() / values;
      errors *= 2 / values;
      pass.backward(parameters_, inputs, errors, gradients_[shard]);
    });
    Vector& gradient = gradients_.front();
    for (const Vector& part : std::span(gradients_).subspan(1)) gradient += part;
    share_gradient(gradient, ranks_);
    clip_gradient(gradient, settings_.max_gradient_norm);
    for (const Slice& slice : network_.slices()) {
      if (slice.type != Slice::Type::frozen)
        parameters_.segment(slice.start, slice.size()) *= 1 - rate * settings_.weight_decay;
    }
    optimizer_.step(parameters_, gradient, rate);
    return Eigen::Map<Vector>(losses.data(), shards).sum();
  }

  DaggerSettings settings_;
  const Communicator& ranks_;
  Compute acting_, learning_;
  Teachers teachers_;
  int inputs_;
  int vector_size_;  // The inputs before the cloud, which are normalised.
  int actions_, environments_, horizon_;
  Model network_;
  Vector parameters_;
  Optimizer optimizer_;
  RunningStats observations_;
  Random random_;
  int rounds_ = 0;

  Matrix examples_;  // A ring of observations, each followed by its label. No checkpoint has it.
  Eigen::Index collected_ = 0;
  int updates_left_ = 0;
  std::vector<Vector> gradients_;
};

}  // namespace
}  // namespace deft::learning

DEFT_TRAINER(dagger, deft::learning::Dagger);
