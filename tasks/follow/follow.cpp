// Move an object as the demo does, with one hand or two, whatever the motion.
#include <deft/tracking/tracking.hpp>

namespace deft::tracking {
namespace {

class Follow : public TrackingEnv {
 public:
  explicit Follow(const Context& context) : TrackingEnv(context, {.task = "follow"}) {}
};

}  // namespace
}  // namespace deft::tracking

DEFT_TASK(follow, deft::tracking::Follow);
