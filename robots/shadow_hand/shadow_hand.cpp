// The right Shadow Hand E3M5. Offsets, limits and inertias restate the figures of MuJoCo
// Menagerie's model (Apache-2.0, from Shadow Robot's description); gains and efforts are DICE's.
//
// The forearm's z axis runs to the fingertips. From the wrist on, the palm faces -y and the thumb
// is on +x.
#include <deft/plugin.hpp>
#include <deft/robot.hpp>

namespace deft {
namespace {

constexpr float armature = 0.0002F;
constexpr float finger_radius = 0.009F;

Inertia inertia(float mass, float center_z, const Vec3& moments) {
  return {mass, {0, 0, center_z}, moments.asDiagonal()};
}

Joint hinge(std::string name, const Vec3& axis, float lower_degrees, float upper_degrees) {
  return {.name = std::move(name),
          .axis = axis,
          .lower = radians(lower_degrees),
          .upper = radians(upper_degrees),
          .armature = armature};
}

Shape bone(float from_z, float to_z, float radius) {
  return Shape::capsule({0, 0, from_z}, {0, 0, to_z}, radius);
}

/// A plate between two corners whose edges are as round as its thickness in y allows.
Shape plate(const Vec3& low, const Vec3& high) {
  return Shape::box(high - low, {(low + high) / 2}, (high.y() - low.y()) / 2);
}

class ShadowHand : public Robot {
 public:
  ShadowHand() {
    name = "shadow_hand";
    feels_gravity = false;
    const int palm = add_palm();
    const Finger first = add_finger("ff", "FF", palm, {0.033F, 0, 0.095F}, -1);
    const Finger middle = add_finger("mf", "MF", palm, {0.011F, 0, 0.099F}, -1);
    const Finger ring = add_finger("rf", "RF", palm, {-0.011F, 0, 0.095F}, 1);
    const Finger little = add_finger("lf", "LF", add_metacarpal(palm), {0, 0, 0.06579F}, 1);
    hands = {{palm,
              {Vec3::Zero(), axes_from(Vec3::UnitZ(), -Vec3::UnitY())},
              {add_thumb(palm), first, middle, ring, little}}};
    self_collisions = find_self_collisions(*this);
  }

 private:
  void drive_finger(const std::string& joint_name, float effort) {
    drive(joint_name, 1, 0.1F, effort);
  }

  int add_palm() {
    const int forearm =
        add({.name = "forearm",
             .inertia = inertia(3, 0.09F, {0.0138F, 0.0138F, 0.00744F}),
             .shapes = {bone(0.06F, 0.13F, 0.07F),
                        Shape::capsule({-0.005F, 0, 0.185F}, {0.012F, 0, 0.185F}, 0.036F)}});
    const int wrist = add({"wrist",
                           forearm,
                           {{0.01F, 0, 0.21301F}, rotation(Vec3::UnitZ(), pi / 2)},
                           inertia(0.1F, 0.029F, {3.5e-5F, 6.4e-5F, 4.38e-5F}),
                           {Shape::capsule({-0.02F, 0, 0.018F}, {0.025F, 0, 0.018F}, 0.011F)}},
                          hinge("WRJ2", Vec3::UnitY(), -30, 10));
    const int palm = add(
        {"palm",
         wrist,
         {{0, 0, 0.034F}},
         inertia(0.3F, 0.035F, {3.581e-4F, 5.287e-4F, 1.91e-4F}),
         {plate({-0.024F, -0.012F, -0.012F}, {0.018F, -0.002F, 0.090F}),  // The face.
          plate({-0.020F, 0.004F, -0.011F}, {0.043F, 0.012F, 0.087F}),    // The back.
          plate({0.008F, -0.012F, 0.068F}, {0.043F, -0.002F, 0.089F}),    // Under the first finger.
          Shape::capsule({0.018F, -0.008F, 0.003F}, {0.031F, -0.011F, 0.001F},
                         0.012F),  // The ball of the thumb.
          Shape::capsule({-0.029F, -0.001F, -0.001F}, {-0.029F, -0.001F, 0.019F},
                         0.012F)}},  // The heel.
        hinge("WRJ1", Vec3::UnitX(), -40, 28));
    drive("WRJ2", 5, 0.5F, 4.785F);
    drive("WRJ1", 5, 0.5F, 2.175F);
    return palm;
  }

  int add_metacarpal(int palm) {
    const int link =
        add({"lfmetacarpal",
             palm,
             {{-0.033F, 0, 0.02071F}},
             inertia(0.03F, 0.04F, {1.45e-5F, 1.638e-5F, 4.272e-6F}),
             {Shape::capsule({0.002F, -0.001F, 0.016F}, {0.002F, -0.001F, 0.05F}, 0.012F)}},
            hinge("LFJ5", {0.573576F, 0, 0.819152F}, 0, 45));
    drive_finger("LFJ5", 0.9F);
    return link;
  }

  /// `spread` is the sign of the knuckle's axis: positive angles move away from the middle.
  Finger add_finger(const std::string& link, const std::string& joint_prefix, int parent,
                    const Vec3& knuckle_at, float spread) {
    const std::string joint_name = joint_prefix + "J";
    const int knuckle = add(
        {link + "knuckle", parent, {knuckle_at}, inertia(0.008F, 0, {2.6e-7F, 2.6e-7F, 3.2e-7F})},
        hinge(joint_name + "4", {0, spread, 0}, -20, 20));
    const int proximal = add({link + "proximal",
                              knuckle,
                              {},
                              inertia(0.03F, 0.0225F, {9.8e-6F, 1e-5F, 1.8e-6F}),
                              {bone(0, 0.045F, finger_radius)}},
                             hinge(joint_name + "3", Vec3::UnitX(), -15, 90));
    const int middle = add({link + "middle",
                            proximal,
                            {{0, 0, 0.045F}},
                            inertia(0.017F, 0.0125F, {2.6e-6F, 2.7e-6F, 8.7e-7F}),
                            {bone(0, 0.025F, finger_radius)}},
                           hinge(joint_name + "2", Vec3::UnitX(), 0, 90));
    const int distal =
        add({link + "distal",
             middle,
             {{0, 0, 0.025F}},
             inertia(0.013F, 0.0130769F, {1.12092e-6F, 1.28092e-6F, 5.3e-7F}),
             {Shape::capsule({0, -0.0003F, 0.006F}, {0, 0.0007F, 0.0252F}, 0.0072F)}},
            hinge(joint_name + "1", Vec3::UnitX(), 0, 90));
    drive_finger(joint_name + "4", 0.9F);
    drive_finger(joint_name + "3", 0.9F);
    drive_finger(joint_name + "2", 0.7245F);
    couplings.push_back({links[distal].joint, links[middle].joint});
    return {link, add({link + "tip", distal, {{0, 0, 0.026F}}}), distal};
  }

  Finger add_thumb(int palm) {
    const int base = add({"thbase",
                          palm,
                          {{0.034F, -0.00858F, 0.029F}, rotation(Vec3::UnitY(), pi / 4)},
                          inertia(0.01F, 0, Vec3::Constant(1.6e-7F))},
                         hinge("THJ5", -Vec3::UnitZ(), -60, 60));
    const int proximal = add({"thproximal",
                              base,
                              {},
                              inertia(0.04F, 0.019F, {1.36e-5F, 1.36e-5F, 3.13e-6F}),
                              {bone(0, 0.038F, 0.011F)}},
                             hinge("THJ4", Vec3::UnitX(), 0, 70));
    const int hub =
        add({"thhub", proximal, {{0, 0, 0.038F}}, inertia(0.005F, 0, {1e-6F, 1e-6F, 3e-7F})},
            hinge("THJ3", Vec3::UnitX(), -12, 12));
    const int middle = add({"thmiddle",
                            hub,
                            {},
                            inertia(0.02F, 0.016F, {5.1e-6F, 5.1e-6F, 1.21e-6F}),
                            {bone(0.003F, 0.03F, 0.0095F)}},
                           hinge("THJ2", -Vec3::UnitY(), -40, 40));
    const int distal = add({"thdistal",
                            middle,
                            {{0, 0, 0.032F}, rotation(Vec3::UnitZ(), -pi / 2)},
                            inertia(0.017F, 0.0145588F, {2.27794e-6F, 2.37794e-6F, 1e-6F}),
                            {Shape::capsule({0, 0, 0.009F}, {0, 0.0012F, 0.0265F}, 0.009F)}},
                           hinge("THJ1", Vec3::UnitX(), -15, 90));
    drive_finger("THJ5", 2.3722F);
    drive_finger("THJ4", 1.45F);
    drive_finger("THJ3", 0.99F);
    drive_finger("THJ2", 0.99F);
    drive_finger("THJ1", 0.81F);
    return {"th", add({"thtip", distal, {{0, 0, 0.0275F}}}), distal};
  }
};

}  // namespace
}  // namespace deft

DEFT_ROBOT(shadow_hand, deft::ShadowHand);
