// A sensor: the distance between the first two fingertips.
#include <deft/sensor.hpp>

namespace {

class Aperture : public deft::Copyable<Aperture, deft::Sensor> {
 public:
  explicit Aperture(const Context& context)
      : first_(context.scene.robot.fingers().at(0).tip),
        second_(context.scene.robot.fingers().at(1).tip),
        noise_(context.options.number("noise", 0, deft::non_negative)) {}

  void measure(const deft::State& state, deft::Random& random, deft::Recorder& out) override {
    const deft::Vec3 apart = state.links[first_].pose.position - state.links[second_].pose.position;
    out.put("distance", apart.norm() + noise_ * random.normal());
  }

 private:
  int first_, second_;
  float noise_;  // m
};

}  // namespace

DEFT_SENSOR(aperture, Aperture);
