#pragma once

#include <deft/catalog.hpp>
#include <deft/robot.hpp>
#include <map>

namespace deft::urdf_robot {

inline constexpr std::size_t max_urdf_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t max_links = 1024;
inline constexpr std::size_t max_joints = 128;

/// A part of a link's geometry: everything within `radius` of the points' convex hull.
struct Lump {
  std::vector<Vec3> points;  ///< In the link's frame.
  float radius = 0;
};

/// A URDF's robot on its way to being simulated. At first it has no shapes, servos or hands.
struct Model {
  Robot robot;
  std::vector<std::vector<Lump>> geometry;  ///< Per link.
  std::vector<float> efforts;               ///< Per joint; 0 if the file gives none.
  std::vector<std::string> repairs;

  /// The link that heads the rigid body which `link` is part of: it has a joint, or no parent.
  [[nodiscard]] int body_of(int link) const {
    while (robot.links[link].joint < 0 && robot.links[link].parent >= 0)
      link = robot.links[link].parent;
    return link;
  }
  [[nodiscard]] bool descends(int link, int ancestor) const {
    while (link > ancestor) link = robot.links[link].parent;
    return link == ancestor;
  }
  /// Each joint as near zero as its limits allow.
  [[nodiscard]] std::vector<float> open_pose() const;
};

/// `packages` gives the folder of each package that is not found by itself. Throws InputError.
Model read_urdf(const Catalog& catalog, const Path& file,
                const std::map<std::string, Path>& packages);

/// Replaces chains of couplings by direct ones, and makes followers' limits fit their leaders'.
void settle_couplings(Model& model);

/// Gives each rigid body one shape. The palm's body has one for each link; -1 is no palm.
void fit_shapes(Model& model, int palm);

/// Replaces masses and inertias that are impossible, or missing where a joint needs one.
void repair_inertias(Model& model);

/// Drives every joint that follows no other. It reads the description's "servo" and "joints".
void add_servos(Model& model, const Options& description);

/// Lists the links that may touch, and parts those that overlap from the start.
void list_collisions(Model& model);

}  // namespace deft::urdf_robot
