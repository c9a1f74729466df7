// What a task adds to following a demo. docs/tracking.md walks through one.
#pragma once

#include <deft/json.hpp>
#include <deft/tracking/episode.hpp>

namespace deft::tracking {

class Judge;

/// What a task asks for besides the stages that all share. One is made for each clip, and copied
/// for each environment. This base asks for nothing.
class Rule {
 public:
  /// Handed to a rule's constructor, which calls `clip.refuse` if the demo does not suit the task.
  struct Context {
    const Env::Context& task;
    /// The demo, its reference and its scene. It outlives the rule.
    const Clip& clip;

    /// The section "rule" of the task's options, for what only changes how a policy learns.
    [[nodiscard]] Options options() const;
    /// The option "rule.KEY", for what decides success. It is a term of the protocol, so a policy
    /// is judged by `standard` whatever it was trained with.
    [[nodiscard]] float criterion(const std::string& key, double standard,
                                  Bounds bounds = {}) const;
    /// The keys of the demo's file that deft itself does not read. Errors name the file.
    [[nodiscard]] Options demo_keys() const;
  };

  /// How an episode stands.
  struct Status {
    /// It must hold when the reference ends, and again after the final hold.
    bool met = true;
    bool broken = false;         ///< In this step. The judge then fails the episode.
    float shaping = 0;           ///< From 0 to 1: the reward term "rule", which leads towards it.
    Vec3 detail = Vec3::Zero();  ///< What else a critic should know.
  };

  virtual ~Rule() = default;
  [[nodiscard]] virtual std::unique_ptr<Rule> clone() const { return std::make_unique<Rule>(); }

  /// An episode that starts late is credited with what the reference has done by then.
  virtual void begin(const Episode& /*episode*/) {}
  /// Follows each physics step, after the judge has looked.
  virtual Status watch(const Episode& /*episode*/, const Judge& /*judge*/, const State& /*state*/) {
    return {};
  }
  /// Records reward terms of its own, the same ones at every step, for the recipe to weigh.
  virtual void reward(Recorder& /*terms*/) const {}
  /// Adds numbers to the report on an episode that reached its end. The summary has their medians.
  virtual void report(Json& /*measures*/) const {}
};

using RuleMaker = std::unique_ptr<Rule> (*)(const Rule::Context& context);

/// The RuleMaker of a class.
template <class Own>
std::unique_ptr<Rule> make_rule(const Rule::Context& context) {
  if constexpr (std::is_constructible_v<Own, const Rule::Context&>) {
    return std::make_unique<Own>(context);
  } else {
    return std::make_unique<Own>();
  }
}

}  // namespace deft::tracking
