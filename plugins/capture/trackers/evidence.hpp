// What a picture says of a mesh's pose, and the least-squares fit to it.
#pragma once

#include "outline.hpp"
#include "picture.hpp"

namespace deft::trackers {

/// In the camera's axes: a shift, then a turn about the mesh's origin.
using Twist = Eigen::Matrix<float, 6, 1>;
using Matrix6 = Eigen::Matrix<float, 6, 6>;

Pose moved(const Pose& pose, const Twist& twist);
Twist twist_between(const Pose& from, const Pose& to);
/// How a point of the mesh, given in the camera's frame, moves with a twist.
Eigen::Matrix<float, 3, 6> point_jacobian(const Pose& pose, const Vec3& point);
/// The weight of an error, which is gone at a few times `reach` (Geman and McClure's).
constexpr float robust_weight(float error, float reach) {
  return 1 / square(1 + square(error / reach));
}

struct EdgeMatch {
  Outline::Edge edge;
  Pixel found;
  float deviation = 1;  ///< Pixels.
  /// A hand may be behind the object or before it, so the object reaches at least this far.
  bool beside_hand = false;

  /// Pixels, outwards.
  [[nodiscard]] float miss(const Pinhole& camera, const Pose& pose) const {
    return edge.normal.dot(camera.project(pose * edge.point) - found);
  }
};

struct DepthMatch {
  SurfacePoint surface;
  Vec3 found;  ///< In the camera's frame.
};

/// A landmark of a keyframe, found again.
struct PointMatch {
  int keyframe = 0;
  int landmark = 0;
  Vec3 point;  ///< In the mesh's frame.
  Pixel found;
  /// From pixels to deviations. A patch with one edge is sure only across it.
  Eigen::Matrix2f whitening = Eigen::Matrix2f::Identity();

  [[nodiscard]] Pixel miss(const Pinhole& camera, const Pose& pose) const {
    return whitening * (camera.project(pose * point) - found);
  }
};

struct Evidence {
  std::vector<EdgeMatch> edges{};
  std::vector<DepthMatch> depths{};
  std::vector<PointMatch> points{};
  float edge_weight = 1;
};

/// Empty without a depth image.
std::vector<DepthMatch> match_depths(const Picture& picture, const Outline& seen, const Pose& pose);

/// How far along the normal the colour changes most, within `reach` pixels; empty if it is flat.
/// `shade_discount` is taken off changes of brightness alone, which a shadow's edge has.
std::optional<float> steepest(const Picture& picture, const Pixel& center, const Pixel& normal,
                              float shade_discount, int reach = 3);

/// Where a pose is expected.
struct Prior {
  Pose pose;
  float shift = 0;  ///< Its deviation, m.
  float turn = 0;   ///< rad
};

/// The normal equations of a twist.
struct PoseEquations {
  Matrix6 hessian = Matrix6::Zero();
  Twist gradient = Twist::Zero();

  void add(const Prior& prior, const Pose& pose);
  /// Errors of over `tolerance` deviations lose their weight.
  void add(const Evidence& evidence, const Pinhole& camera, const Pose& pose, float tolerance);
};

/// A step of reweighted Gauss-Newton at each tolerance.
Pose fit_pose(const Evidence& evidence, const Pinhole& camera, Pose pose, const Prior& prior,
              std::initializer_list<float> tolerances);

}  // namespace deft::trackers
