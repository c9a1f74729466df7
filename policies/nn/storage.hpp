// How networks and what trains them are kept in policy files and checkpoints.
#pragma once

#include <deft/tensor_file.hpp>

#include "normalizer.hpp"
#include "optimizer.hpp"

namespace deft::learning {

/// A tensor's place in a flat vector.
struct Slice {
  std::string name;
  int start = 0;
  std::vector<std::int64_t> shape;
};

/// Appends NAME.0.weight, NAME.0.bias and so on.
void add_slices(const std::string& name, const Mlp& network, std::vector<Slice>& slices);
void put(TensorFile& file, const std::vector<Slice>& slices, const float* flat);
void take(const TensorFile& file, const std::vector<Slice>& slices, Vector& flat);

/// For the leading `inputs` columns.
void put_normalizer(TensorFile& file, const Moments& observations, int inputs);

/// `record` is the trainer's part of the description. Taking may throw Json::exception.
void put_progress(TensorFile& file, Json& record, const Optimizer& optimizer,
                  const Moments& observations);
void take_progress(const TensorFile& file, const Json& record, Optimizer& optimizer,
                   Moments& observations);

}  // namespace deft::learning
