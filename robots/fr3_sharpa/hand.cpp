// The Sharpa Wave hand. Offsets, limits and inertias restate the figures of the maker's URDF
// (Apache-2.0); gains, armature, friction and command ranges are Dex-X's. Names are the maker's
// without "right_" or "left_".
//
// The palm's z axis runs to the fingers and its x axis out of its face. Each finger link's x axis
// runs along it. Figures are the right hand's.
#include <string>

#include "parts.hpp"

namespace deft::fr3_sharpa {
namespace {

constexpr float pad_friction = 0.8F;
constexpr float torque_factor = 0.3F;
constexpr float range_factor = 0.9F;

struct Motor {
  float effort, speed, kp, kd, armature, friction;
};
constexpr Motor thumb_swing{3.3F, 11.8408F, 6.955F, 0.241F, 0.0032F, 0.132F};
constexpr Motor thumb_spread{3.3F, 11.8408F, 13.201F, 0.4516F, 0.0032F, 0.132F};
constexpr Motor knuckle_bend{1.864F, 16.0769F, 4.76F, 0.183F, 0.00265F, 0.104F};
constexpr Motor knuckle_spread{1.864F, 16.0769F, 6.622F, 0.208F, 0.00265F, 0.104F};
constexpr Motor middle_bend{0.638F, 11.6183F, 0.908F, 0.04F, 0.00061F, 0.02476F};
constexpr Motor end_bend{0.189369F, 14.6659F, 0.904F, 0.0315F, 0.00042F, 0.000418F};
constexpr Motor palm_fold{0.5285F, 35.0742F, 1.38F, 0.0392F, 0.00012F, 0.013F};

struct Range {
  float lower, upper;
};
constexpr Range spread_limits{-0.3491F, 0.3491F};

struct Hinge {
  std::string name;
  Motor motor;
  Range limits;
  Range measured;  // What the real hand was found to reach.
};

/// A set of a frame's axes that are reversed.
enum Flip : unsigned char { no_flip = 0, flip_x = 1, flip_y = 2, flip_z = 4, flip_yz = 6 };

Mat3 matrix_of(Flip flip) {
  const auto sign = [flip](Flip axis) { return (flip & axis) != 0 ? -1.F : 1.F; };
  return Vec3(sign(flip_x), sign(flip_y), sign(flip_z)).asDiagonal();
}

/// How the maker's left link differs from the right. Its frame is the mirror image with one axis
/// reversed. Its inertia need not follow, since some parts are the same in both hands.
struct LeftSide {
  Flip inertia = no_flip;
  Flip frame = flip_z;
};

Shape phalanx(float from_x, float to_x, float radius) {
  return Shape::capsule({from_x, 0, 0}, {to_x, 0, 0}, radius);
}

class HandBuilder {
 public:
  explicit HandBuilder(bool left) : left_(left) {
    const int palm =
        add({"hand_C_MC",
             -1,
             {},
             make_inertia(0.6506F, {-0.00216F, 0.00536F, 0.04011F},
                          {6.74254e-4F, 7.93354e-4F, 2.94753e-4F},
                          {2.498e-6F, -7.348e-6F, -1.05749e-4F}),
             {Shape::box({0.044F, 0.066F, 0.087F}, {{-0.002F, 0.011F, 0.0435F}}, 0.014F)}},
            {flip_y, flip_y});
    std::vector<Finger> fingers{add_thumb(palm)};
    const Quat knuckle = about_z(-90) * about_y(-90);
    fingers.push_back(
        add_finger("index", palm, {{0.001F, 0.0303F, 0.0959F}, knuckle}, {-0.309F, 0.106F}));
    fingers.push_back(
        add_finger("middle", palm, {{0, 0.01F, 0.0989F}, knuckle}, {-0.136F, 0.159F}));
    fingers.push_back(
        add_finger("ring", palm, {{0.0015F, -0.0103F, 0.0929F}, knuckle}, {-0.027F, 0.147F}));
    fingers.push_back(add_pinky(palm));
    robot.hands = {{palm, {Vec3::Zero(), axes_from(Vec3::UnitZ(), Vec3::UnitX())}, fingers, left}};
  }

  Robot robot;

 private:
  Link sided(Link link, LeftSide side) {
    link.friction = shell_friction;
    frames_.push_back(matrix_of(side.frame));
    if (!left_) return link;
    const Mat3& own = frames_.back();
    const auto mirror = [&own](const Mat3& outer, Pose& pose) {
      pose = {outer * pose.position, Quat(outer * pose.orientation * own).normalized()};
    };
    mirror(link.parent < 0 ? own : frames_[link.parent], link.origin);
    for (Shape& shape : link.shapes) mirror(own, shape.pose);
    const Mat3 turn = matrix_of(side.inertia);
    link.inertia = {link.inertia.mass, turn * link.inertia.center,
                    turn * link.inertia.tensor * turn};
    return link;
  }

  int add(Link link, LeftSide side) { return robot.add(sided(std::move(link), side)); }

  int add(Link link, LeftSide side, const Hinge& hinge) {
    const auto& [name, motor, limits, measured] = hinge;
    const float lower = std::max(range_factor * limits.lower, measured.lower);
    const float upper = std::min(range_factor * limits.upper, measured.upper);
    const int index =
        robot.add(sided(std::move(link), side), {.name = name,
                                                 .lower = limits.lower,
                                                 .upper = limits.upper,
                                                 .max_speed = motor.speed,
                                                 .armature = motor.armature,
                                                 .friction = motor.friction,
                                                 .rest = std::lerp(lower, upper, 0.35F)});
    robot.actuators.push_back(
        {robot.links[index].joint, motor.kp, motor.kd, torque_factor * motor.effort, lower, upper});
    return index;
  }

  /// One capsule on the elastomer link covers the last phalanx, nail side included.
  Finger add_tip(const std::string& name, int last, float length, const Shape& capsule,
                 std::vector<Keypoint> keypoints) {
    const Pose origin{Vec3::Zero(), about_y(-90) * about_x(90)};
    const int pad = add({name + "_elastomer",
                         last,
                         origin,
                         {1e-4F, Vec3::Zero(), 1e-10F * Mat3::Identity()},
                         {capsule.moved(origin.inverse())}},
                        {.frame = flip_x});
    robot.links[pad].friction = pad_friction;
    const int tip = add({name + "_fingertip",
                         pad,
                         {{0, -length, 0}, about_y(90) * about_x(90)},
                         {1e-6F, Vec3::Zero(), 2e-12F * Mat3::Identity()}},
                        {.frame = flip_y});
    keypoints.insert(keypoints.end(), {{last, 2, 2}, {pad, 3, 0}, {tip, 3, 0}});
    return {name, tip, pad, std::move(keypoints)};
  }

  Finger add_thumb(int palm) {
    const int base =
        add({"thumb_CMC_VL",
             palm,
             {{0.01F, 0.026F, 0.0214F}, about_z(90) * about_x(180)},
             make_inertia(0.0025F, {-0.00065F, 0.0002F, 0}, {2.08e-7F, 1.39e-7F, 2.6e-7F},
                          {1.853e-8F, 0, 0})},
            {flip_y}, {"thumb_CMC_FE", thumb_swing, {-0.1745F, 1.9199F}, {-0.087F, 1.833F}});
    const int metacarpal = add(
        {"thumb_MC",
         base,
         {{0, -0.005F, 0}, about_y(45) * about_x(-90)},
         make_inertia(0.13587F, {0.03643F, -0.01024F, 0.00517F},
                      {1.922e-5F, 4.3621e-5F, 4.6191e-5F}, {-1.981e-8F, 5.1687e-7F, -1.534e-6F}),
         {Shape::capsule({0.023F, -0.011F, 0.01F}, {0.052F, -0.009F, 0.01F}, 0.018F)}},
        {flip_z}, {"thumb_CMC_AA", thumb_spread, spread_limits, {-0.307F, 0.061F}});
    const int knuckle =
        add({"thumb_MCP_VL",
             metacarpal,
             {{0.065F, -0.006F, 0.010392F}, about_x(30)},
             make_inertia(8e-5F, Vec3::Zero(), {6.4e-8F, 3.8e-8F, 7.9e-8F}, {-1.61e-9F, 0, 0})},
            {flip_y}, {"thumb_MCP_FE", knuckle_bend, {-0.5236F, 1.3963F}, {-0.436F, 1.309F}});
    const int proximal =
        add({"thumb_PP",
             knuckle,
             {Vec3::Zero(), about_x(-90)},
             make_inertia(0.03078F, {0.021256F, -0.00095F, -0.00092F},
                          {1.255e-6F, 6.047e-6F, 5.915e-6F}, {-4e-7F, -4.267e-8F, 2.004e-8F}),
             {phalanx(0.008F, 0.036F, 0.0105F)}},
            {flip_z}, {"thumb_MCP_AA", knuckle_spread, spread_limits, {-0.307F, 0.308F}});
    const int distal =
        add({"thumb_DP",
             proximal,
             {{0.039F, 0, 0}, about_x(90)},
             make_inertia(left_ ? 0.00988F : 0.00788F, {0.00832F, -0.0018F, -0.00101F},
                          {3.1462e-7F, 1.038e-6F, 1.05884e-6F}, {-1.026e-7F, 7.094e-8F, -1.4e-8F})},
            {}, {"thumb_IP", middle_bend, {0, 1.7453F}, {0, 1.658F}});
    return add_tip("thumb", distal, 0.027611F,
                   Shape::capsule({0.009F, -0.001F, 0}, {0.0235F, -0.0015F, 0}, 0.0088F),
                   {{base, 0, 0}, {metacarpal, 0, 0}, {knuckle, 1, 1}, {proximal, 1, 1}});
  }

  Finger add_finger(const std::string& name, int parent, const Pose& origin, Range spread) {
    const int knuckle =
        add({name + "_MCP_VL", parent, origin,
             make_inertia(0.00221F, {-0.0092F, 0.0013F, 0}, {1.77e-7F, 1.104e-7F, 2.23e-7F},
                          {-5.4e-9F, 0, 0})},
            {flip_y}, {name + "_MCP_FE", knuckle_bend, {-0.174533F, 1.5708F}, {-0.175F, 1.466F}});
    const int proximal =
        add({name + "_PP",
             knuckle,
             {Vec3::Zero(), about_x(-90)},
             make_inertia(0.04741F, {0.027F, 0.00055F, 0.00068F},
                          {2.168e-6F, 1.1394e-5F, 1.1045e-5F}, {3.29e-7F, 1.34e-7F, -1.608e-8F}),
             {phalanx(0, 0.045F, 0.0096F)}},
            {flip_yz}, {name + "_MCP_AA", knuckle_spread, spread_limits, spread});
    const int middle =
        add({name + "_MP",
             proximal,
             {{0.047F, 0, 0}, about_x(90)},
             make_inertia(0.01824F, {0.01212F, -0.00116F, 0.00058F},
                          {5.77e-7F, 1.923e-6F, 1.9986e-6F}, {-1.835e-8F, 1.0615e-7F, -4.01e-9F}),
             {phalanx(0.004F, 0.028F, 0.0086F)}},
            {}, {name + "_PIP", middle_bend, {0, 1.7453F}, {0, 1.658F}});
    const int distal =
        add({name + "_DP",
             middle,
             {{0.0315F, 0, 0}},
             make_inertia(0.00455F, {0.01276F, -0.00263F, -0.00011F},
                          {1.343e-7F, 2.9365e-7F, 2.981e-7F}, {-1.48e-9F, 5.97e-9F, -8.7e-10F})},
            {}, {name + "_DIP", end_bend, {0, 1.3963F}, {0, 1.309F}});
    return add_tip(name, distal, 0.026009F,
                   Shape::capsule({0.007F, -0.0007F, 0}, {0.02F, -0.0012F, 0}, 0.0075F),
                   {{knuckle, 0, 1}, {proximal, 0, 1}, {middle, 1, 2}});
  }

  Finger add_pinky(int palm) {
    const Vec3 center(0.0107985F, 0.00598801F, -0.0335125F);
    const int fold =
        add({"pinky_MC",
             palm,
             {{0.01136F, -0.0263F, 0.0869F}, about_z(180)},
             make_inertia(0.12541F, center, {3.7226e-5F, 4.4739e-5F, 1.7056e-5F},
                          {-3.22784e-8F, 7.9079e-7F, 1.019e-6F}),
             {Shape::capsule({0.004F, 0.007F, -0.045F}, {0.004F, 0.007F, -0.02F}, 0.0125F)}},
            {flip_z}, {"pinky_CMC", palm_fold, {0, 0.2618F}, {0.008F, 0.25F}});
    robot.links[fold].inertia.center = center;  // The maker gives both hands the same.
    Finger pinky = add_finger("pinky", fold, {{0.00836F, 0.0048F, 0}, about_y(-90) * about_x(90)},
                              {-0.026F, 0.306F});
    pinky.keypoints.insert(pinky.keypoints.begin(), {fold, 0, 1});
    return pinky;
  }

  bool left_;
  std::vector<Mat3> frames_;
};

}  // namespace

Robot make_hand(bool left) { return HandBuilder(left).robot; }

}  // namespace deft::fr3_sharpa
