// The Franka FR3. Offsets, limits and inertias restate the figures of the maker's
// franka_description (Apache-2.0); gains, armature and friction are Dex-X's.
#include <string>

#include "parts.hpp"

namespace deft::fr3_sharpa {
namespace {

struct Segment {
  Vec3 offset;
  float twist;  // Degrees about x.
  float lower, upper, effort, speed;
  float kp, kd;
  float rest;
  Inertia inertia;
  std::vector<Shape> shapes;
};

std::vector<Segment> segments() {
  const auto capsule = Shape::capsule;
  // clang-format off
  return {
      {{0, 0, 0.333F}, 0, -2.7437F, 2.7437F, 87, 2.62F, 1600, 145, 0,
       make_inertia(2.92747F, {4.128e-7F, -0.0181251F, -0.0386036F},
                    {0.0239273F, 0.0224822F, 0.0063501F}, {1.33179e-5F, -1.14048e-4F, -0.00199503F}),
       {capsule({0, 0, -0.17F}, {0, -0.07F, 0}, 0.058F)}},
      {{0, 0, 0}, -90, -1.7837F, 1.7837F, 87, 2.62F, 1600, 135, -0.2F,
       make_inertia(2.93554F, {0.00318289F, -0.0743222F, 0.00881461F},
                    {0.0419389F, 0.0251451F, 0.0617021F}, {2.02573e-4F, 0.00407778F, -0.00422522F}),
       {capsule({0, 0, 0.07F}, {0, -0.17F, 0}, 0.058F)}},
      {{0, -0.316F, 0}, 90, -2.9007F, 2.9007F, 87, 2.62F, 1200, 110, 0,
       make_inertia(2.2449F, {0.0407016F, -0.00482006F, -0.0289731F},
                    {0.0241014F, 0.0197405F, 0.0190445F}, {0.00240469F, -0.00285627F, -0.00210421F}),
       {capsule({0, 0, -0.1F}, {0.0825F, 0.055F, 0}, 0.056F)}},
      {{0.0825F, 0, 0}, 90, -3.0421F, -0.1518F, 87, 2.62F, 800, 100, -2.2F,
       make_inertia(2.6156F, {-0.0459101F, 0.0630493F, -0.00851879F},
                    {0.03453F, 0.0288816F, 0.0412547F}, {0.0132255F, 0.0101514F, -9.76283e-4F}),
       {capsule({0, 0, 0.055F}, {-0.0825F, 0.1F, 0}, 0.056F)}},
      {{-0.0825F, 0.384F, 0}, -90, -2.8065F, 2.8065F, 12, 5.26F, 500, 50, 0,
       make_inertia(2.32712F, {-0.00160396F, 0.0292536F, -0.0972966F},
                    {0.0516103F, 0.0478773F, 0.0164236F}, {-0.00571517F, -0.00356732F, 0.010674F}),
       {capsule({0, 0, -0.23F}, {0, 0.08F, 0}, 0.052F)}},
      {{0, 0, 0}, 90, 0.5445F, 4.5169F, 12, 4.18F, 300, 30, 2.4F,
       make_inertia(1.81704F, {0.0597131F, -0.0410295F, -0.0101693F},
                    {0.00541233F, 0.0140583F, 0.0160808F}, {0.00619346F, 0.00142193F, -0.00131408F}),
       {capsule({0, 0, 0.005F}, {0.088F, 0, 0}, 0.048F),
        capsule({0.088F, -0.01F, 0}, {0.088F, 0.037F, 0}, 0.044F)}},
      {{0.088F, 0, 0}, 90, -3.0159F, 3.0159F, 12, 5.26F, 150, 15, 0,
       make_inertia(0.627143F, {0.00452258F, 0.00862619F, -0.0161633F},
                    {2.10924e-4F, 1.77186e-4F, 5.99319e-5F}, {-2.4333e-5F, 4.56448e-5F, 8.74407e-5F}),
       // The second capsule stands for the adapter between the flange and the hand.
       {capsule({-0.011F, -0.011F, 0.079F}, {0.048F, 0.048F, 0.079F}, 0.03F),
        capsule({0, 0, 0.08F}, {0, 0, 0.125F}, 0.032F)}}};
  // clang-format on
}

}  // namespace

Robot make_arm() {
  Robot arm;
  int link = arm.add({"fr3_link0",
                      -1,
                      {},
                      make_inertia(2.3966F, {-0.0172F, 0.0004F, 0.0745F},
                                   {0.009F, 0.0115F, 0.0085F}, {0, 0.002F, 0}),
                      {Shape::box({0.22F, 0.18F, 0.14F}, {{-0.041F, 0, 0.07F}}, 0.04F)},
                      shell_friction});
  for (const Segment& segment : segments()) {
    const std::string number = std::to_string(link + 1);
    link = arm.add({"fr3_link" + number,
                    link,
                    {segment.offset, about_x(segment.twist)},
                    segment.inertia,
                    segment.shapes,
                    shell_friction},
                   {.name = "fr3_joint" + number,
                    .lower = segment.lower,
                    .upper = segment.upper,
                    .max_speed = segment.speed,
                    .armature = 1,
                    .friction = 0.2F,
                    .rest = segment.rest});
    arm.drive("fr3_joint" + number, segment.kp, segment.kd, segment.effort);
  }
  return arm;
}

}  // namespace deft::fr3_sharpa
