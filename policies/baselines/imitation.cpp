#include "imitation.hpp"

namespace deft::baselines {
namespace {

constexpr int capacity = 1 << 16;
constexpr int steps_per_round = 4;
constexpr int updates_per_round = 8;
constexpr int minibatch = 256;
constexpr float noise = 0.03F;  // So that the examples show how to come back to the reference.
constexpr float learning_rate = 0.004F;

Matrix actor_inputs(const Agent& agent, const ConstMatrixView& observations) {
  Matrix inputs(observations.rows(), observations.cols());
  learning::Normalizer(agent.observations).apply(observations, inputs);
  return inputs.leftCols(agent.actor_inputs);
}

}  // namespace

Matrix mean_actions(const Agent& agent, const ConstMatrixView& observations) {
  learning::Model::Pass pass = agent.actor.pass();
  return pass.infer(agent.parameters, actor_inputs(agent, observations)).leftCols(agent.actions);
}

Imitation::Imitation(const Task& task)
    : reference_(task.actor(), task.action_size()), observations_(capacity, task.critic().size()) {}

learning::RunningStats Imitation::gather(Batch& batch, const Agent* driver, Random random) {
  learning::RunningStats seen(observations_.cols());
  for (int step = 0; step < steps_per_round; ++step) {
    const Matrix& now = batch.observations();
    seen.add(now);
    for (const auto& row : now.rowwise()) {
      observations_.row(count_ % capacity) = row;
      ++count_;
    }
    Matrix actions = driver != nullptr ? mean_actions(*driver, now) : reference_(now);
    for (float& action : actions.reshaped<Eigen::RowMajor>())
      action += random.uniform(-noise, noise);
    batch.step(actions);
  }
  return seen;
}

float Imitation::add_gradient(const Agent& agent, float weight, Random& random,
                              learning::Vector& gradient) {
  Matrix drawn(minibatch, observations_.cols());
  for (auto row : drawn.rowwise())
    row =
        observations_.row(random.below(static_cast<int>(std::min<std::int64_t>(count_, capacity))));
  const Matrix inputs = actor_inputs(agent, drawn);
  learning::Model::Pass pass = agent.actor.pass();
  const Matrix& outputs = pass.forward(agent.parameters, inputs);
  Matrix errors = Matrix::Zero(minibatch, outputs.cols());
  errors.leftCols(agent.actions) = outputs.leftCols(agent.actions) - reference_(drawn);
  learning::Vector own(agent.actor.end());
  pass.backward(agent.parameters, inputs, errors, own);
  const auto count = static_cast<float>(minibatch * agent.actions);
  gradient.head(own.size()) += 2 * weight / count * own;
  return errors.squaredNorm() / count;
}

float Imitation::clone(Agent& agent, Batch& batch, bool agent_drives, float remaining,
                       Random random) {
  agent.observations.add(gather(batch, agent_drives ? &agent : nullptr, random.fork(0)));
  float error = 0;
  learning::Vector gradient(agent.parameters.size());
  for (int update = 0; update < updates_per_round; ++update) {
    gradient.setZero();
    error = add_gradient(agent, 1, random, gradient);
    agent.optimizer.step(agent.parameters, gradient, learning_rate * remaining);
  }
  return error;
}

}  // namespace deft::baselines
