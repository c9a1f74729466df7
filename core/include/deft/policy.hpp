#pragma once

#include <deft/math.hpp>
#include <deft/plugin.hpp>
#include <deft/recorder.hpp>
#include <string_view>

namespace deft {

struct TensorFile;

/// Maps the actor's observations to actions, a row per environment.
class Policy {
 public:
  struct Context {
    const TensorFile& file;
    const Layout& observations;
    int action_size = 0;
    const Catalog* catalog = nullptr;  ///< For a policy that is built on other plugins.
  };
  static constexpr std::string_view kind = "policy";

  virtual ~Policy() = default;
  /// Safe to call from several threads. A row's action does not depend on the other rows.
  virtual void act(const ConstMatrixView& observations, MatrixView actions) const = 0;
};

}  // namespace deft
