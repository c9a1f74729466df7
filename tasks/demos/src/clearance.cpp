#include <fmt/format.h>

#include <deft/kinematics.hpp>
#include <deft/services/clearance.hpp>

namespace deft {
namespace {

constexpr float table_clearance = 0.02F;  // m; room for a servo's error and an uneven mount.
constexpr float link_clearance = 0;       // A link's shapes are a little larger than it is.
constexpr float end_allowance = 0.003F;   // m
constexpr float sample_spacing = 0.02F;   // rad; 2 cm at an arm's length.

/// Whether a link's height can change. A shoulder that only turns on the table is always near it.
bool can_sink(const Robot& robot, const std::vector<Pose>& poses, int link) {
  for (; link >= 0; link = robot.links[link].parent) {
    if (robot.links[link].joint < 0) continue;
    const Joint& joint = robot.joints[robot.links[link].joint];
    const float upright = std::abs((poses[link].orientation * joint.axis).z());
    if (joint.type == JointType::revolute ? upright < 0.999F : upright > 0.001F) return true;
  }
  return false;
}

/// The palm that a link is, or hangs from; -1 for a link of an arm.
int palm_of(const Robot& robot, int link) {
  while (link >= 0 && !std::ranges::contains(robot.hands, link, &Hand::palm))
    link = robot.links[link].parent;
  return link;
}

/// A link with no shapes still has its origin.
float lowest_of(const Link& link, const Pose& pose) {
  const Vec3 up = pose.orientation.conjugate() * Vec3::UnitZ();
  float lowest = 0;
  for (const Shape& shape : link.shapes) {
    const float depth =
        (shape.pose.orientation.conjugate() * up).cwiseAbs().dot(shape.half_extents);
    lowest = std::min(lowest, up.dot(shape.pose.position) - depth - shape.radius);
  }
  return pose.position.z() + lowest;
}

/// `second_in_first` places the second link in the first's frame.
float gap_between(const Link& first, const Link& second, const Pose& second_in_first) {
  float least = unlimited;
  for (const Shape& local : second.shapes) {
    const Shape other = local.moved(second_in_first);
    for (const Shape& one : first.shapes) {
      const float bound = distance(one, other.pose.position).distance - other.bounding_radius();
      least = std::min(least, bound > link_clearance + end_allowance ? bound : gap(one, other));
    }
  }
  return least;
}

}  // namespace

Clearance::Clearance(const Robot& robot, float table_height)
    : robot_(robot), table_height_(table_height) {
  const std::vector<Pose> poses = link_poses(robot, std::vector<float>(robot.joints.size()));
  for (int link = 0; link < std::ssize(robot.links); ++link) {
    float& radius = link_radii_.emplace_back(0);
    for (const Shape& shape : robot.links[link].shapes)
      radius = std::max(radius, shape.pose.position.norm() + shape.bounding_radius());
    if (!can_sink(robot, poses, link)) continue;
    pairs_.push_back({link, table});
    least_gaps_.push_back(table_clearance);
  }
  for (const auto& pair : robot.self_collisions) {
    const int palm = palm_of(robot, pair[0]);
    if (palm >= 0 && palm == palm_of(robot, pair[1])) continue;
    pairs_.push_back(pair);
    least_gaps_.push_back(link_clearance);
  }
}

std::vector<float> Clearance::gaps(std::span<const float> pose) const {
  std::vector<float> positions(robot_.joints.size());
  std::ranges::transform(robot_.joints, positions.begin(), &Joint::rest);
  for (std::size_t servo = 0; servo < pose.size(); ++servo)
    positions[robot_.actuators[servo].joint] = pose[servo];
  apply_couplings(robot_, positions);
  const std::vector<Pose> poses = link_poses(robot_, positions);
  std::vector<float> found;
  found.reserve(pairs_.size());
  for (const auto& [first, second] : pairs_) {
    if (second == table) {
      found.push_back(lowest_of(robot_.links[first], poses[first]) - table_height_);
      continue;
    }
    const float bound = (poses[first].position - poses[second].position).norm() -
                        link_radii_[first] - link_radii_[second];
    found.push_back(bound > link_clearance + end_allowance
                        ? bound
                        : gap_between(robot_.links[first], robot_.links[second],
                                      poses[first].inverse() * poses[second]));
  }
  return found;
}

std::string Clearance::breach(std::span<const float> pose, const std::vector<float>& least) const {
  const std::vector<float> found = gaps(pose);
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (found[index] >= least[index]) continue;
    const auto [first, second] = pairs_[index];
    return fmt::format("link '{}' {} {}", robot_.links[first].name,
                       found[index] < 0 ? "would hit" : "would come too near to",
                       second == table ? "the table" : "'" + robot_.links[second].name + "'");
  }
  return "";
}

std::string Clearance::first_breach(std::span<const float> from, std::span<const float> to,
                                    const std::vector<float>& least) const {
  float furthest = 0;
  for (std::size_t servo = 0; servo < from.size(); ++servo)
    furthest = std::max(furthest, std::abs(to[servo] - from[servo]));
  const int intervals = 1 + static_cast<int>(furthest / sample_spacing);
  std::vector<float> pose(from.size());
  for (int sample = 0; sample <= intervals; ++sample) {
    const float share = static_cast<float>(sample) / static_cast<float>(intervals);
    for (std::size_t servo = 0; servo < from.size(); ++servo)
      pose[servo] = std::lerp(from[servo], to[servo], share);
    if (std::string cause = breach(pose, least); !cause.empty()) return cause;
  }
  return "";
}

std::string Clearance::at(std::span<const float> pose) const { return breach(pose, least_gaps_); }

std::string Clearance::along(std::span<const float> from, std::span<const float> to) const {
  return first_breach(from, to, least_gaps_);
}

std::string Clearance::between(std::span<const float> from, std::span<const float> to) const {
  const std::vector<float> first = gaps(from);
  const std::vector<float> last = gaps(to);
  std::vector<float> least = least_gaps_;
  for (std::size_t index = 0; index < least.size(); ++index) {
    least[index] =
        std::min(least[index], std::min(first[index], std::max(last[index], 0.F)) - end_allowance);
  }
  return first_breach(from, to, least);
}

}  // namespace deft
