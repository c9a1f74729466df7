#pragma once

#include <deft/catalog.hpp>
#include <deft/services/metrics_sink.hpp>
#include <deft/training.hpp>
#include <fstream>
#include <memory>
#include <vector>

namespace deft {

/// A training run's files. One process at a time may hold a run.
class RunFolder {
 public:
  /// Throws InputError that says how to go on, if a run failed before its first checkpoint.
  static void check_resumable(const Path& run);

  /// Drops metrics logged after `step`, and half-written files, which a killed run leaves.
  RunFolder(const Catalog& catalog, Path path, std::int64_t step);

  [[nodiscard]] const Path& path() const { return path_; }
  void log(std::int64_t step, const Metrics& metrics);

 private:
  Path path_;
  std::shared_ptr<void> lock_;
  std::ofstream metrics_;
  std::vector<std::shared_ptr<MetricsSink>> sinks_;
};

}  // namespace deft
