// Pick an object up off the table and carry it as the demo does.

#include <deft/tracking/tracking.hpp>

namespace deft::tracking {
namespace {

class PickUp : public TrackingEnv {
 public:
  explicit PickUp(const Context& context)
      : TrackingEnv(context, {.task = "pick_up", .motion = Motion::pick_up, .hands = 1}) {}
};

}  // namespace
}  // namespace deft::tracking

DEFT_TASK(pick_up, deft::tracking::PickUp);
