// What each finger's pad feels, summed from the contacts of the last control step.
#include <deft/sensor.hpp>
#include <ranges>
#include <utility>

namespace deft {
namespace {

class FingertipForce : public Copyable<FingertipForce, Sensor> {
 public:
  explicit FingertipForce(const Context& context)
      : in_pad_frame_(context.options.choice("frame", {"pad", "world"}) == "pad"),
        noise_(context.options.number("noise", 0, non_negative)),
        dropout_(context.options.number("dropout", 0, unit_interval)),
        hold_(context.options.number("hold", 0, unit_interval)),
        direction_noise_(context.options.number("direction_noise", 0, non_negative)),
        finger_of_link_(context.scene.robot.links.size(), -1) {
    if (const std::string other = context.options.text("object", ""); !other.empty()) {
      only_ = context.scene.object(other);
    }
    for (const Finger& finger : context.scene.robot.fingers()) {
      finger_of_link_[finger.pad] = static_cast<int>(pads_.size());
      pads_.push_back(finger.pad);
    }
    touches_.resize(pads_.size());
    gauges_.resize(pads_.size());
  }

  void reset(const State& /*state*/, Random& /*random*/) override {
    std::ranges::fill(gauges_, Gauge{});
  }

  void measure(const State& state, Random& random, Recorder& out) override {
    std::ranges::fill(touches_, Touch{});
    for (const Contact& contact : state.contacts) {
      feel(state, contact, contact.first, contact.second);
      feel(state, contact, contact.second, contact.first);
    }
    for (std::size_t finger = 0; finger < pads_.size(); ++finger) {
      Touch& touch = touches_[finger];
      if (touch.load <= 0) continue;
      const Vec3 normal = touch.pressure.normalized();
      touch.magnitude = touch.force.norm();
      touch.normal = touch.force.dot(normal);
      touch.shear = (touch.force - touch.normal * normal).norm();
      touch.position /= touch.load;
      if (!in_pad_frame_) continue;
      const Pose& pad = state.links[pads_[finger]].pose;
      touch.force = pad.orientation.conjugate() * touch.force;
      touch.torque = pad.orientation.conjugate() * touch.torque;
      touch.position = pad.to_local(touch.position);
    }
    record(out, "force", &Touch::force);
    record(out, "torque", &Touch::torque);
    record(out, "position", &Touch::position);
    record(out, "magnitude", &Touch::magnitude);
    record(out, "normal", &Touch::normal);
    record(out, "shear", &Touch::shear);
    for (std::size_t finger = 0; finger < pads_.size(); ++finger)
      read(gauges_[finger], touches_[finger], random);
    std::ranges::transform(gauges_, out.field("averaged", gauges_.size()).begin(),
                           &Gauge::averaged);
    std::ranges::transform(gauges_, out.field("reading", gauges_.size()).begin(), &Gauge::reading);
    auto directions = out.vectors("direction", gauges_.size());
    for (const auto [finger, gauge] : std::views::enumerate(gauges_))
      directions.col(finger) = gauge.direction;
  }

 private:
  struct Touch {
    Vec3 force = Vec3::Zero();     // On the finger, N.
    Vec3 torque = Vec3::Zero();    // About the pad link's origin, N m.
    Vec3 position = Vec3::Zero();  // The centre of pressure; zero without touch.
    Vec3 pressure = Vec3::Zero();  // The force without friction.
    float load = 0;
    float magnitude = 0;
    float normal = 0;
    float shear = 0;
  };

  /// A real pad's output, as Dex-X models it.
  struct Gauge {
    float last = 0;
    float averaged = 0;  // The magnitude over the last two steps.
    float reading = 0;   // The same, with noise, dropout and stale values.
    Vec3 last_force = Vec3::Zero();
    Vec3 direction = Vec3::Zero();  // Of the reading; zero if that is.
  };

  void read(Gauge& gauge, const Touch& touch, Random& random) const {
    gauge.averaged = (std::exchange(gauge.last, touch.magnitude) + touch.magnitude) / 2;
    const Vec3 summed_force = std::exchange(gauge.last_force, touch.force) + touch.force;
    if (hold_ > 0 && random.chance(hold_)) return;
    gauge.reading = gauge.averaged;
    gauge.direction.setZero();
    if (gauge.reading == 0) return;
    if (noise_ > 0) gauge.reading *= std::max(0.F, 1 + noise_ * random.normal());
    if (dropout_ > 0 && random.chance(dropout_)) gauge.reading = 0;
    if (gauge.reading == 0) return;
    gauge.direction = summed_force.normalized();
    if (direction_noise_ > 0)
      gauge.direction = rotation(random.normal3(direction_noise_)) * gauge.direction;
  }

  void feel(const State& state, const Contact& contact, Part part, Part other) {
    if (part.link < 0 || finger_of_link_[part.link] < 0 || (only_ >= 0 && other.object != only_))
      return;
    Touch& touch = touches_[finger_of_link_[part.link]];
    const Vec3 force = contact.force_on(part);
    const float load = contact.force.dot(contact.normal);
    touch.force += force;
    touch.torque += (contact.position - state.links[part.link].pose.position).cross(force);
    touch.position += load * contact.position;
    touch.pressure += force.dot(contact.normal) * contact.normal;
    touch.load += load;
  }

  void record(Recorder& out, std::string_view name, Vec3 Touch::* member) const {
    auto vectors = out.vectors(name, touches_.size());
    for (const auto [finger, touch] : std::views::enumerate(touches_))
      vectors.col(finger) = touch.*member;
  }

  void record(Recorder& out, std::string_view name, float Touch::* member) const {
    std::ranges::transform(touches_, out.field(name, touches_.size()).begin(), member);
  }

  bool in_pad_frame_;
  float noise_, dropout_, hold_;
  float direction_noise_;  // A standard deviation about each axis, rad.
  int only_ = -1;
  std::vector<int> finger_of_link_;
  std::vector<int> pads_;
  std::vector<Touch> touches_;
  std::vector<Gauge> gauges_;
};

}  // namespace
}  // namespace deft

DEFT_SENSOR(fingertip_force, deft::FingertipForce);
