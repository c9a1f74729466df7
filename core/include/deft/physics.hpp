#pragma once

#include <deft/error.hpp>
#include <deft/options.hpp>
#include <deft/state.hpp>
#include <span>
#include <string_view>

namespace deft {

class Catalog;

/// Thrown by a backend's constructor when it cannot represent the scene.
class UnsupportedScene : public InputError {
 public:
  using InputError::InputError;
};

/// Steps copies of one Scene. Copies are grouped in blocks that advance together. Different blocks
/// may be used from different threads, and a copy's motion never depends on its neighbours.
class Physics {
 public:
  struct Context {
    const Catalog& catalog;
    const Scene& scene;  ///< Outlives the backend.
    int copies = 1;
    Options options{};
    /// Forbids a finer step than the scene's, so that benchmarks compare equal work.
    bool keep_time_step = false;
  };
  static constexpr std::string_view kind = "physics";

  virtual ~Physics() = default;

  /// Block b holds the copies from b * block_size() on; the last block may be short.
  [[nodiscard]] virtual int block_size() const { return 1; }

  /// Starts a copy afresh from the joints and objects of `start`; nothing of its past remains.
  /// Fixtures stay where `start` has them.
  virtual void reset(int copy, const State& start, const Dynamics& dynamics) = 0;

  /// Advances a block by one control step and fills in its copies' states. `targets` holds one
  /// position per actuator for each copy in turn.
  virtual void step(int block, std::span<const float> targets, std::span<State> states) = 0;
};

}  // namespace deft
