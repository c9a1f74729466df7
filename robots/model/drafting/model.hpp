#pragma once

#include <deft/catalog.hpp>
#include <deft/services/described_robot.hpp>
#include <map>
#include <optional>

#include "geometry.hpp"

namespace deft::urdf_robot {

inline constexpr std::size_t max_urdf_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t max_links = 1024;
inline constexpr std::size_t max_joints = 128;
inline constexpr std::size_t max_fingers = 5;

/// A URDF's robot on its way to being simulated. At first it has no shapes, servos or hands.
struct Model {
  Robot robot;
  std::vector<Geometry> geometry;  ///< Per link of the URDF.
  std::vector<float> efforts;      ///< Per joint; 0 if the file gives none.
  std::vector<std::string> repairs;
  /// Each joint as near zero as its limits allow, until a hand is found and its fingers
  /// straightened.
  std::vector<float> open_pose;
  std::map<int, Shape> envelopes;  ///< Of the rigid bodies with geometry, by their first links.
  std::vector<ShapeError> shape_errors;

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
  /// The joint that drives this one: itself, unless it mimics another.
  [[nodiscard]] int leader_of(int joint) const;
  /// The joints that carry the palm, if they are more than a wrist. With no hand, those of a chain
  /// that is too long to be a finger.
  [[nodiscard]] std::vector<int> arm_joints() const;
  /// Of all the links in `link`'s rigid body, in `link`'s frame.
  [[nodiscard]] Geometry body_geometry(int link) const;
  /// Each joint `share` of the way from `from` to the middle of its range.
  [[nodiscard]] std::vector<float> towards_middle(std::vector<float> from, float share) const;
};

/// `packages` gives the folder of each package that is not found by itself. Throws InputError.
Model read_urdf(const Catalog& catalog, const Path& file,
                const std::map<std::string, Path>& packages);

/// The URDF with what its parser would refuse, or misread, filled in or taken out. Each change that
/// a user should know of is added to `repairs`. Throws InputError if it is not XML.
std::string mended_urdf(const std::string& text, std::vector<std::string>& repairs);

/// Replaces chains of couplings by direct ones, and makes followers' limits fit their leaders'.
void settle_couplings(Model& model);

/// Sets the open pose and the envelopes.
void survey(Model& model);

/// Gives each rigid body its shapes, on its first link. The palm's links each keep their own.
void fit_shapes(Model& model);

/// Replaces masses and inertias that are impossible, or missing where a joint needs one.
void repair_inertias(Model& model);

/// Drives every joint that follows no other. It reads the description's "servo" and "joints".
void add_servos(Model& model, const Options& description);

/// Lists the links that may touch.
void list_collisions(Model& model);

}  // namespace deft::urdf_robot
