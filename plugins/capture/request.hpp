#pragma once

#include <deft/services/capture.hpp>

namespace deft::capture {

/// Frames that follow sooner than this are left out, which leaves about a demo's rate, s.
inline constexpr double least_interval = 0.022;

/// The options that both commands have. docs/reconstruction.md explains them.
struct Request {
  Request(const Catalog& catalog, const CaptureSettings& settings);

  /// Those of the description's keys that the options and --mesh give.
  void describe(Json& description) const;

  const Catalog& catalog;
  const CaptureSettings& settings;
  Options options;
  double from, to;  ///< s
  float palm_length;
  std::optional<Vec3> up;
};

/// For a recording whose chosen part is empty or too long.
[[noreturn]] void refuse_length(double seconds, double longest = max_demo_seconds);

}  // namespace deft::capture
