// How normalisers and optimisers are kept in policy files and checkpoints.
#pragma once

#include <deft/tensor_file.hpp>

#include "normalizer.hpp"
#include "optimizer.hpp"

namespace deft::learning {

/// For the leading `inputs` columns.
void put_normalizer(TensorFile& file, const RunningStats& observations, int inputs);

/// `record` is the trainer's part of the description. Taking may throw Json::exception.
void put_progress(TensorFile& file, Json& record, const Optimizer& optimizer,
                  const RunningStats& observations);
void take_progress(const TensorFile& file, const Json& record, Optimizer& optimizer,
                   RunningStats& observations);

}  // namespace deft::learning
