#pragma once

#include <cstdint>
#include <deft/random.hpp>

namespace deft {

enum class Stream : unsigned char { training, selection, evaluation };

/// Keeps the episodes of training, checkpoint selection and evaluation apart under one user seed.
inline std::uint64_t stream_seed(std::uint64_t seed, Stream stream, std::uint64_t index = 0) {
  return Random(seed).fork(static_cast<std::uint64_t>(stream)).fork(index).bits();
}

}  // namespace deft
