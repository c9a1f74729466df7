#include "storage.hpp"

namespace deft::learning {

void put_normalizer(TensorFile& file, const RunningStats& observations, int inputs) {
  const Normalizer normalizer(observations);
  put(file, {{"normalizer.mean", 0, {inputs}}}, normalizer.mean.data());
  put(file, {{"normalizer.scale", 0, {inputs}}}, normalizer.scale.data());
  file.tensors["normalizer.clip"] = {{1}, {Normalizer::clip}};
}

void put_progress(TensorFile& file, Json& record, const Optimizer& optimizer,
                  const RunningStats& observations) {
  put(file, {{"optimizer.momentum", 0, {optimizer.momentum.size()}}}, optimizer.momentum.data());
  put(file, {{"optimizer.energy", 0, {optimizer.second_moment.size()}}},
      optimizer.second_moment.data());
  record.update(
      {{"optimizer_steps", optimizer.steps},
       {"observation_count", observations.count},
       {"observation_mean", std::vector(observations.mean.begin(), observations.mean.end())},
       {"observation_variance",
        std::vector(observations.variance.begin(), observations.variance.end())}});
}

void take_progress(const TensorFile& file, const Json& record, Optimizer& optimizer,
                   RunningStats& observations) {
  take(file, {{"optimizer.momentum", 0, {optimizer.momentum.size()}}}, optimizer.momentum);
  take(file, {{"optimizer.energy", 0, {optimizer.second_moment.size()}}}, optimizer.second_moment);
  optimizer.steps = record.at("optimizer_steps");
  observations.count = record.at("observation_count");
  for (Eigen::Index column = 0; column < observations.mean.size(); ++column) {
    observations.mean[column] = record.at("observation_mean").at(column);
    observations.variance[column] = record.at("observation_variance").at(column);
  }
}

}  // namespace deft::learning
