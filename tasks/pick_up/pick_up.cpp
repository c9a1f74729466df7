// Pick an object up off the table and carry it as the demo does.
#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/solid.hpp>
#include <tracking/tracking.hpp>

namespace deft {
namespace {

/// The Grasp stage asks for 2 cm, so a lower demo could never be passed.
void require_lift(const Demo& demo) {
  constexpr float least_lift = 0.03F;
  float highest = 0;
  for (const DemoFrame& frame : demo.frames)
    highest = std::max(highest, lowest_point(demo.object, frame.object));
  if (highest < least_lift) {
    throw InputError(fmt::format(
        "{}: not a pick-up: the object rises {:.0f} mm off the table, and {:.0f} is the least",
        demo.source.string(), 1000 * highest, 1000 * least_lift));
  }
}

class PickUp : public tracking::TrackingEnv {
 public:
  explicit PickUp(const Context& context) : TrackingEnv(context, require_lift) {}
  [[nodiscard]] std::unique_ptr<Env> clone() const override {
    return std::make_unique<PickUp>(*this);
  }
};

}  // namespace
}  // namespace deft

DEFT_TASK(pick_up, deft::PickUp);
