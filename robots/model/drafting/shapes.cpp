// Gives each link shapes that follow its real surface: closely where it grips, and elsewhere only
// as closely as is worth the physics' time.
#include <fmt/format.h>

#include <deft/kinematics.hpp>

#include "mesh_fit.hpp"
#include "model.hpp"

namespace deft::urdf_robot {
namespace {

constexpr float promised_error = 0.002F;   // m, on the gripping side.
constexpr float fine_tolerance = 0.0017F;  // m; it leaves room for what lies between the probes.
constexpr float least_coarse_tolerance = 0.004F;  // m
constexpr float coarse_share = 0.04F;             // Of a link's size.
constexpr std::size_t most_gripping_shapes = 32;
constexpr std::size_t most_other_shapes = 6;

/// Tells the parts of one link that can touch what the hand holds.
class GrippingSide {
 public:
  GrippingSide(const Model& model, int link, const Eigen::AlignedBox3f& bounds) {
    const Robot& robot = model.robot;
    if (robot.hands.empty()) {
      constexpr float largest_tool = 0.15F;  // m
      grips_ = all_round_ = bounds.sizes().norm() < largest_tool || model.arm_joints().empty();
      return;
    }
    const Hand& hand = robot.hands.front();
    const std::vector<Pose> open = link_poses(robot, model.open_pose);
    const Pose wrist = open[link].inverse() * open[hand.palm] * hand.wrist;
    // The palm's body may include an arm's flange.
    grips_ = model.descends(link, hand.palm) || (model.descends(link, model.body_of(hand.palm)) &&
                                                 wrist.to_local(bounds.center()).x() > 0);
    all_round_ = std::ranges::contains(hand.fingers, link, &Finger::pad);
    const std::vector<Pose> closing = link_poses(robot, model.towards_middle(model.open_pose, 1));
    for (const Finger& finger : hand.fingers) {
      const bool thumb = &finger == &hand.fingers.front();
      held_ += closing[link].to_local(closing[finger.tip].position) / 2 /
               (thumb ? 1 : hand.fingers.size() - 1);
    }
    if (model.body_of(link) != model.body_of(hand.palm) &&
        model.descends(hand.fingers[0].pad, link))
      return;
    palmar_ = wrist.orientation * Vec3::UnitZ();
  }

  [[nodiscard]] bool exists() const { return grips_; }

  /// A finger's last link grips all round. The rest of a hand grips where it faces as the palm
  /// does, or towards what the fingertips would hold.
  [[nodiscard]] bool has(const Probe& probe) const {
    constexpr float least_facing = 0.1F;  // A cosine.
    const float facing = std::max(probe.normal.dot(palmar_),
                                  probe.normal.dot((held_ - probe.contact()).normalized()));
    return all_round_ || (grips_ && facing > least_facing);
  }

 private:
  bool grips_ = false;
  bool all_round_ = false;
  Vec3 held_ = Vec3::Zero();
  Vec3 palmar_ = Vec3::Zero();  ///< Zero on a thumb, which faces a way of its own.
};

/// Adds a capsule for the round side, if there is room for one, and boxes that cross on the axis
/// for the flat ends. Returns the error.
float add_cylinder(const Cylinder& cylinder, float tolerance, std::vector<Shape>& shapes) {
  const auto& [pose, radius, length] = cylinder;
  const bool slender = length >= 2 * radius;
  if (slender) {
    shapes.push_back({pose, {0, 0, length / 2 - radius}, radius});
    float rim_error = 0;
    for (const Vec3& point : cylinder.rims())
      rim_error = std::max(rim_error, distance_to(shapes, point));
    if (rim_error <= tolerance) return rim_error;
  }
  // A box's corners lie on the circle, this far to each side of its long axis. That makes the
  // middle of its end as deep within the circle as the notch between two boxes.
  const auto corner_angle = [](int boxes) {
    return std::atan(std::sin(pi / 2 / static_cast<float>(boxes)));
  };
  const auto depth = [&](int boxes) { return radius * (1 - std::cos(corner_angle(boxes))); };
  constexpr int most_boxes = 16;
  // Without a capsule the boxes are the round side too, so they are finer, and straddle it.
  const float allowed = slender ? tolerance : tolerance / 2;
  int boxes = 1;
  while (boxes < most_boxes && depth(boxes) > allowed) ++boxes;
  const float angle = corner_angle(boxes);
  const float outer = slender ? radius : 2 * radius / (1 + std::cos(angle));
  for (int box = 0; box < boxes; ++box) {
    const Quat turn =
        rotation(Vec3::UnitZ(), pi * static_cast<float>(box) / static_cast<float>(boxes));
    shapes.push_back(Shape::box({2 * outer * std::cos(angle), 2 * outer * std::sin(angle), length},
                                pose * Pose{Vec3::Zero(), turn}));
  }
  return radius - outer * std::cos(angle);
}

void fit_link(Model& model, int link, const Geometry& geometry) {
  const Eigen::AlignedBox3f bounds = geometry.bounds();
  const GrippingSide side(model, link, bounds);
  const float coarse_tolerance =
      std::max(least_coarse_tolerance, coarse_share * bounds.sizes().norm());
  std::vector<Shape>& shapes = model.robot.links[link].shapes = geometry.primitives;
  ShapeError& error = model.shape_errors.emplace_back(link);
  const auto note_error = [&error](float length, bool gripping) {
    error.anywhere = std::max(error.anywhere, length);
    if (gripping) error.gripping_side = std::max(error.gripping_side, length);
  };
  for (const Cylinder& cylinder : geometry.cylinders) {
    note_error(add_cylinder(cylinder, side.exists() ? fine_tolerance : coarse_tolerance, shapes),
               side.exists());
  }
  if (!geometry.mesh.triangles.empty()) {
    std::vector<Probe> probes = probes_around(geometry.mesh, shapes);
    for (Probe& probe : probes)
      probe.tolerance = side.has(probe) ? fine_tolerance : coarse_tolerance;
    const std::vector<Shape> fitted =
        fit_mesh(geometry.mesh, probes, side.exists() ? most_gripping_shapes : most_other_shapes);
    for (const Probe& probe : probes) note_error(probe.error(fitted), side.has(probe));
    shapes.insert(shapes.end(), fitted.begin(), fitted.end());
  }
  if (error.gripping_side > promised_error) {
    model.repairs.push_back(
        fmt::format("link '{}' has more detail than {} shapes can follow, and is up to {:.1f} mm "
                    "off where it grips",
                    model.robot.links[link].name, shapes.size(), 1000 * error.gripping_side));
  }
}

}  // namespace

void fit_shapes(Model& model) {
  Robot& robot = model.robot;
  const int palm = robot.hands.empty() ? -1 : model.body_of(robot.hands.front().palm);
  for (int link = 0; link < std::ssize(model.geometry); ++link) {
    const int body = model.body_of(link);
    if (body != palm && body != link) continue;
    const Geometry geometry = body == palm ? model.geometry[link] : model.body_geometry(link);
    if (!geometry.empty()) fit_link(model, link, geometry);
  }
  // A pad's first shape stands for it where a camera's cloud marks its touch.
  for (const Finger& finger : robot.fingers()) {
    std::ranges::stable_sort(robot.links[finger.pad].shapes, {}, [&](const Shape& shape) {
      return distance(shape, robot.links[finger.tip].origin.position).distance;
    });
  }
}

}  // namespace deft::urdf_robot
