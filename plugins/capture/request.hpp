#pragma once

#include <deft/services/capture.hpp>

namespace deft::capture {

/// The options that both commands have. docs/reconstruction.md explains them.
struct Request {
  Request(const Catalog& catalog, const DemoMakingSettings& settings);

  /// Those of the description's keys that the options and --mesh give.
  void describe(Json& description) const;

  const Catalog& catalog;
  const DemoMakingSettings& settings;
  Options options;
  double from, to;  ///< s
  float palm_length;
  std::optional<Vec3> up;
};

/// For a recording whose chosen part is empty or too long.
[[noreturn]] void refuse_length(double seconds);

}  // namespace deft::capture
