// Pick a tool up and use it as the demo does.
#include <deft/tracking/tracking.hpp>

#include "rules.hpp"

namespace deft::tracking {
namespace {

/// A demo that does not say what its tool is for has only to be followed.
std::unique_ptr<Rule> rule_of(const Rule::Context& context) {
  const Clip& clip = context.clip;
  if (!clip.demo.tool) return std::make_unique<Rule>();
  return (clip.demo.tool->use == Tool::Use::wipe ? make_wipe_rule : make_strike_rule)(
      clip, *clip.demo.tool);
}

class ToolUse : public TrackingEnv {
 public:
  explicit ToolUse(const Context& context)
      : TrackingEnv(context, {.task = "tool_use", .motion = Motion::pick_up, .hands = 1}, rule_of) {
  }
};

}  // namespace
}  // namespace deft::tracking

DEFT_TASK(tool_use, deft::tracking::ToolUse);
