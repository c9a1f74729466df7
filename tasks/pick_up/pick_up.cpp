// Pick an object up off the table and carry it as the demo does.

#include <deft/tracking/tracking.hpp>

namespace deft::tracking {
namespace {

std::unique_ptr<Rule> no_rule(const Clip& /*clip*/) { return std::make_unique<Rule>(); }

class PickUp : public TrackingEnv {
 public:
  explicit PickUp(const Context& context) : TrackingEnv(context, {.task = "pick_up"}, no_rule) {}
};

}  // namespace
}  // namespace deft::tracking

DEFT_TASK(pick_up, deft::tracking::PickUp);
