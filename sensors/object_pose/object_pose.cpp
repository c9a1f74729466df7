// An object's pose as a vision system would estimate it. The defaults are Dex-X's, except that the
// position has no bias.
#include <algorithm>
#include <deft/sensor.hpp>

namespace deft {
namespace {

class ObjectPose : public Copyable<ObjectPose, Sensor> {
 public:
  explicit ObjectPose(const Context& context)
      : object_(context.scene.object(context.options.text("object", "object"))),
        position_noise_(context.options.number("position_noise", 0.008, non_negative)),
        rotation_noise_(context.options.number("rotation_noise", 0.06, non_negative)),
        position_bias_(context.options.number("position_bias", 0, non_negative)),
        rotation_bias_(context.options.number("rotation_bias", 0.05, non_negative)),
        dropout_(context.options.number("dropout", 0.02, unit_interval)),
        history_(context.options.integer("latency", 2, {0, 1000}) + 1) {}

  void reset(const State& state, Random& random) override {
    bias_ = {random.in_cube(position_bias_), rotation(random.normal3(rotation_bias_))};
    std::ranges::fill(history_, state.objects[object_].pose);
    has_reading_ = false;
  }

  void measure(const State& state, Random& random, Recorder& out) override {
    std::shift_left(history_.begin(), history_.end(), 1);
    history_.back() = state.objects[object_].pose;
    if (!random.chance(dropout_) || !has_reading_) {
      const Pose& seen = history_.front();
      reading_ = {seen.position + bias_.position + random.normal3(position_noise_),
                  rotation(random.normal3(rotation_noise_)) * bias_.orientation * seen.orientation};
      has_reading_ = true;
    }
    out.put("position", reading_.position);
    out.put("orientation", reading_.orientation);
  }

 private:
  int object_;
  float position_noise_, rotation_noise_;  // Standard deviations per axis, drawn at each step.
  float position_bias_;                    // The bound per axis, drawn once an episode.
  float rotation_bias_;                    // A standard deviation, likewise.
  float dropout_;                          // The chance that a step repeats the last reading.
  std::vector<Pose> history_;              // Oldest first.
  Pose bias_, reading_;
  bool has_reading_ = false;
};

}  // namespace
}  // namespace deft

DEFT_SENSOR(object_pose, deft::ObjectPose);
