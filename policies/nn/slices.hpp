// Named tensors that lie in one flat vector.
#pragma once

#include <deft/network.hpp>
#include <deft/tensor_file.hpp>
#include <numeric>

namespace deft::learning {

using Vector = Eigen::VectorXf;

struct Slice {
  using Type = Network::Parameter::Type;

  std::string name;
  int start = 0;
  std::vector<std::int64_t> shape;
  Type type = Type::plain;

  [[nodiscard]] std::int64_t size() const {
    return std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies());
  }
};

inline void put(TensorFile& file, const std::vector<Slice>& slices, const float* flat) {
  for (const Slice& slice : slices) {
    const float* first = flat + slice.start;
    file.tensors[slice.name] = {slice.shape, {first, first + slice.size()}};
  }
}

inline void take(const TensorFile& file, const std::vector<Slice>& slices, Vector& flat) {
  for (const Slice& slice : slices)
    std::ranges::copy(file.at(slice.name, slice.shape).values, flat.data() + slice.start);
}

}  // namespace deft::learning
