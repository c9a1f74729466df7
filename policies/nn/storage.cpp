#include "storage.hpp"

#include <fmt/format.h>

namespace deft::learning {

void add_slices(const std::string& name, const Mlp& network, std::vector<Slice>& slices) {
  for (int index = 0; const Mlp::Layer& layer : network.layers()) {
    const std::string prefix = fmt::format("{}.{}.", name, index++);
    slices.push_back({prefix + "weight", layer.weight, {layer.outputs, layer.inputs}});
    for (int start = layer.bias; const char* vector : {"bias", "gain", "shift"}) {
      if (start < layer.end()) slices.push_back({prefix + vector, start, {layer.outputs}});
      start += layer.outputs;
    }
  }
}

void put(TensorFile& file, const std::vector<Slice>& slices, const float* flat) {
  for (const auto& [name, start, shape] : slices) {
    const std::int64_t size = shape.size() == 2 ? shape[0] * shape[1] : shape[0];
    file.tensors[name] = {shape, {flat + start, flat + start + size}};
  }
}

void take(const TensorFile& file, const std::vector<Slice>& slices, Vector& flat) {
  for (const auto& [name, start, shape] : slices)
    std::ranges::copy(file.at(name, shape).values, &flat[start]);
}

void put_normalizer(TensorFile& file, const Moments& observations, int inputs) {
  const Normalizer normalizer(observations);
  put(file, {{"normalizer.mean", 0, {inputs}}}, normalizer.mean.data());
  put(file, {{"normalizer.scale", 0, {inputs}}}, normalizer.scale.data());
  file.tensors["normalizer.clip"] = {{1}, {Normalizer::clip}};
}

void put_progress(TensorFile& file, Json& record, const Optimizer& optimizer,
                  const Moments& observations) {
  put(file, {{"optimizer.momentum", 0, {optimizer.momentum.size()}}}, optimizer.momentum.data());
  put(file, {{"optimizer.energy", 0, {optimizer.energy.size()}}}, optimizer.energy.data());
  record.update(
      {{"optimizer_steps", optimizer.steps},
       {"observation_count", observations.count},
       {"observation_mean", std::vector(observations.mean.begin(), observations.mean.end())},
       {"observation_variance",
        std::vector(observations.variance.begin(), observations.variance.end())}});
}

void take_progress(const TensorFile& file, const Json& record, Optimizer& optimizer,
                   Moments& observations) {
  take(file, {{"optimizer.momentum", 0, {optimizer.momentum.size()}}}, optimizer.momentum);
  take(file, {{"optimizer.energy", 0, {optimizer.energy.size()}}}, optimizer.energy);
  optimizer.steps = record.at("optimizer_steps");
  observations.count = record.at("observation_count");
  for (Eigen::Index column = 0; column < observations.mean.size(); ++column) {
    observations.mean[column] = record.at("observation_mean").at(column);
    observations.variance[column] = record.at("observation_variance").at(column);
  }
}

}  // namespace deft::learning
