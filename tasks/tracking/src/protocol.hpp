#pragma once

#include <deft/env.hpp>
#include <optional>

namespace deft::tracking {

inline constexpr double standard_misplacement = 0.01;  ///< m

/// The terms of the protocol that tasks from demos share. docs/pick_up.md explains them.
struct ProtocolTerms {
  explicit ProtocolTerms(const Env::Context& context);

  std::string condition;  ///< Physics is always randomised, so "robust" adds nothing to "nominal".
  std::string start;
  float misplacement;  ///< The bound on the object's place on the table, per axis, m.
  /// One that the reference was not made for, standing where the demo's does.
  std::optional<Object> object;
  std::optional<float> object_mass;  ///< If that states one, kg.
};

}  // namespace deft::tracking
