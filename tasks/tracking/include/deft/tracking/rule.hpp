#pragma once

#include <deft/json.hpp>
#include <deft/tracking/episode.hpp>

namespace deft::tracking {

class Judge;

/// What a task asks for besides the stages that all share. One is made for each clip, and copied
/// for each environment. This base asks for nothing.
class Rule {
 public:
  /// How an episode stands.
  struct Standing {
    /// It must hold when the reference ends, and again after the final hold.
    bool met = true;
    bool broken = false;         ///< In this step. The judge then fails the episode.
    float merit = 0;             ///< From 0 to 1: a reward that leads towards meeting it.
    Vec3 detail = Vec3::Zero();  ///< What else a critic should know.
  };

  virtual ~Rule() = default;
  [[nodiscard]] virtual std::unique_ptr<Rule> clone() const { return std::make_unique<Rule>(); }

  /// An episode that starts late is credited with what the reference has done by then.
  virtual void begin(const Episode& /*episode*/) {}
  /// Follows each physics step, after the judge has looked.
  virtual Standing watch(const Episode& /*episode*/, const Judge& /*judge*/,
                         const State& /*state*/) {
    return {};
  }
  /// Adds figures to "measures"; the summary gives their medians.
  virtual void report(Json& /*measures*/) const {}
};

/// Throws InputError if the demo does not do what the task is about.
using RuleMaker = std::unique_ptr<Rule> (*)(const Clip& clip);

}  // namespace deft::tracking
