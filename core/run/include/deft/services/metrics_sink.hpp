#pragma once

#include <cstdint>
#include <deft/files.hpp>
#include <deft/trainer.hpp>

namespace deft {

/// Receives a run's metrics as it trains. Every one on the search path is used.
class MetricsSink {
 public:
  struct Context {
    Path run;
  };
  static constexpr std::string_view kind = "sink";

  virtual ~MetricsSink() = default;
  virtual void write(std::int64_t step, const Metrics& metrics) = 0;
};

}  // namespace deft

#define DEFT_METRICS_SINK(name, Class) DEFT_EXPORT(sink, MetricsSink, name, Class)
