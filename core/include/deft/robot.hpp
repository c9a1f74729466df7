#pragma once

#include <array>
#include <deft/shape.hpp>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace deft {

struct PluginContext;

inline constexpr float unlimited = std::numeric_limits<float>::infinity();

enum class JointType : unsigned char { revolute, prismatic };

/// Units are rad and N m for a revolute joint, m and N for a prismatic one.
struct Joint {
  std::string name{};
  JointType type = JointType::revolute;
  Vec3 axis = Vec3::UnitZ();  ///< Unit vector in the frame of the link that it moves.
  float lower = -unlimited;
  float upper = unlimited;
  float max_speed = unlimited;
  float armature = 0;  ///< Rotor inertia seen at the joint.
  float damping = 0;   ///< Passive, per unit speed.
  float friction = 0;  ///< Dry: the effort needed to move the joint at all.
  float rest = 0;      ///< A comfortable position, from which inverse kinematics starts.
};

struct Link {
  std::string name{};
  int parent = -1;  ///< An earlier link, or -1 for the world.
  Pose origin{};    ///< In the parent's frame, with the joint at zero.
  Inertia inertia{};
  std::vector<Shape> shapes{};
  float friction = 1;  ///< A pair of surfaces uses the mean of its two coefficients.
  int joint = -1;      ///< Set by Robot::add; -1 if the link is fixed to its parent.
};

/// A position servo: effort = kp (target - position) - kd speed, limited as a whole to `effort`.
struct Actuator {
  int joint = 0;
  float kp = 0;
  float kd = 0;
  float effort = unlimited;
  float lower = -unlimited;  ///< The range of targets that may be commanded.
  float upper = unlimited;

  /// Maps [-1, 1] onto the command range, and back.
  [[nodiscard]] float from_unit(float unit) const {
    return lower + (unit + 1) / 2 * (upper - lower);
  }
  [[nodiscard]] float to_unit(float target) const {
    return 2 * (target - lower) / (upper - lower) - 1;
  }
};

/// follower = ratio * leader + offset, held exactly. The leader must not itself follow.
struct Coupling {
  int follower = 0;
  int leader = 0;
  float ratio = 1;
  float offset = 0;
};

/// A link whose origin stands for a joint of a human finger.
struct Keypoint {
  int link = 0;
  int human_joint = 0;  ///< 0 at the finger's base to 3 at its tip.
  int level = 0;        ///< Its group in rewards: 1 near the palm, 2 further out, 0 for neither.
};

struct Finger {
  std::string name{};
  int tip = 0;                        ///< The link whose origin is the fingertip.
  int pad = 0;                        ///< The link whose contacts count as this finger's touch.
  std::vector<Keypoint> keypoints{};  ///< Needed only to imitate a human hand.
};

struct Hand {
  int palm = 0;
  /// At the wrist, in the palm link's frame: x towards the knuckles, z out of the palm's face.
  Pose wrist{};
  std::vector<Finger> fingers{};  ///< Thumb first.
  bool left = false;

  /// Adds `offset` to every link's index.
  void shift_links(int offset);
};

/// One or more trees of links, fixed to the world. A plugin's constructor fills it in.
struct Robot {
  using Context = PluginContext;
  static constexpr std::string_view kind = "robot";

  std::string name;
  std::vector<Link> links;    ///< Parents come before their children.
  std::vector<Joint> joints;  ///< In the order of the links that they move.
  std::vector<Actuator> actuators;
  std::vector<Coupling> couplings;
  std::vector<Hand> hands;
  std::vector<std::array<int, 2>> self_collisions;  ///< The pairs of links that may touch.
  bool feels_gravity = true;

  /// Appends a link, fixed or on a joint, and returns its index.
  int add(Link link);
  int add(Link link, Joint joint);
  /// Drives a joint over its whole range.
  void drive(std::string_view joint, float kp, float kd, float effort = unlimited);
  /// Appends a copy of `other` whose roots hang from link `parent` (-1: the world) at `mount`.
  void attach(const Robot& other, int parent, const Pose& mount, const std::string& prefix = "");
  /// Moves the whole robot.
  void place(const Pose& frame);

  /// Indices by name. A wrong name throws InputError with the right ones.
  [[nodiscard]] int link(std::string_view link_name) const;
  [[nodiscard]] int joint(std::string_view joint_name) const;
  [[nodiscard]] std::vector<Finger> fingers() const;
  [[nodiscard]] float mass() const;
  /// Throws InputError that names the first part which cannot be simulated.
  void validate() const;
};

/// The pairs of links that meet in some of many random poses within the joint limits. Links on
/// neighbouring bodies, and links that overlap in most poses, are left out.
std::vector<std::array<int, 2>> find_self_collisions(const Robot& robot);

}  // namespace deft
