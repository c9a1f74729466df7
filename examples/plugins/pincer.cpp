// A robot: two fingers of one joint each.
#include <deft/plugin.hpp>

namespace {

struct Pincer : deft::Robot {
  Pincer() {
    name = "pincer";
    const int palm = add({.name = "palm", .shapes = {deft::Shape::box({0.02F, 0.1F, 0.02F})}});
    hands = {{.palm = palm, .fingers = {add_finger("left", 1), add_finger("right", -1)}}};
    self_collisions = deft::find_self_collisions(*this);
  }

  deft::Finger add_finger(const std::string& side, float sign) {
    const deft::Vec3 end(0.08F, 0, 0);
    const int finger =
        add({.name = side,
             .parent = link("palm"),
             .origin = {{0, sign * 0.04F, 0}},
             .inertia = deft::Inertia::solid_box(0.03F, {0.08F, 0.016F, 0.016F}, end / 2),
             .shapes = {deft::Shape::capsule(deft::Vec3::Zero(), end, 0.008F)}},
            {.name = side + "_bend", .axis = {0, 0, -sign}, .lower = -0.5F, .upper = 0.6F});
    drive(side + "_bend", /*kp=*/2, /*kd=*/0.05F, /*effort=*/1);
    return {.name = side, .tip = add({side + "_tip", finger, {end}}), .pad = finger};
  }
};

}  // namespace

DEFT_ROBOT(pincer, Pincer);
