#include "evidence.hpp"

#include <Eigen/Cholesky>

namespace deft::trackers {
namespace {

constexpr float depth_noise = 0.004F;  // m

}  // namespace

Pose moved(const Pose& pose, const Twist& twist) {
  return {pose.position + twist.head<3>(),
          (rotation(Vec3(twist.tail<3>())) * pose.orientation).normalized()};
}

Twist twist_between(const Pose& from, const Pose& to) {
  Twist twist;
  twist << to.position - from.position,
      rotation_vector(to.orientation * from.orientation.conjugate());
  return twist;
}

Eigen::Matrix<float, 3, 6> point_jacobian(const Pose& pose, const Vec3& point) {
  Eigen::Matrix<float, 3, 6> jacobian;
  jacobian << Mat3::Identity(), Mat3::Identity().colwise().cross(point - pose.position);
  return jacobian;
}

std::vector<DepthMatch> match_depths(const Picture& picture, const Outline& seen,
                                     const Pose& pose) {
  std::vector<DepthMatch> matches;
  for (const SurfacePoint& patch : seen.patches) {
    const Vec3 point = pose * patch.point;
    if (const float depth = picture.depth(picture.camera().project(point)); depth > 0)
      matches.push_back({patch, point * depth / point.z()});
  }
  return matches;
}

std::optional<float> steepest(const Picture& picture, const Pixel& center, const Pixel& normal,
                              float shade_discount, int reach) {
  constexpr float least_step = 8;
  Eigen::Array<float, Eigen::Dynamic, 1, 0, 32> steps(2 * reach + 1);
  for (int at = -reach; at <= reach; ++at) {
    const Pixel pixel = center + static_cast<float>(at) * normal;
    const Vec3 one = picture.color(pixel + 0.75F * normal);
    const Vec3 other = picture.color(pixel - 0.75F * normal);
    const Vec3 hue = (one + other).normalized();
    steps[at + reach] = (one - other - shade_discount * hue.dot(one - other) * hue).norm();
  }
  Eigen::Index peak = 0;
  if (steps.maxCoeff(&peak) < least_step || peak == 0 || peak == steps.size() - 1)
    return std::nullopt;
  const float bend = 2 * steps[peak] - steps[peak - 1] - steps[peak + 1];
  return static_cast<float>(peak - reach) +
         (steps[peak + 1] - steps[peak - 1]) / (2 * bend + 1e-6F);
}

void PoseEquations::add(const Prior& prior, const Pose& pose) {
  Twist stiffness;
  stiffness << Vec3::Constant(1 / square(prior.shift)), Vec3::Constant(1 / square(prior.turn));
  hessian.diagonal() += stiffness;
  gradient += stiffness.cwiseProduct(twist_between(prior.pose, pose));
}

void PoseEquations::add(const Evidence& evidence, const Pinhole& camera, const Pose& pose,
                        float tolerance) {
  // `direction` is the error's gradient in the point's position.
  const auto add_row = [&](const Vec3& point, const Vec3& direction, float error, float weight) {
    Twist row;
    row << direction, (point - pose.position).cross(direction);
    hessian += weight * row * row.transpose();
    gradient += weight * error * row;
  };
  for (const EdgeMatch& match : evidence.edges) {
    const Vec3 point = pose * match.edge.point;
    const float error = match.miss(camera, pose);
    const bool maybe_hidden = match.beside_hand && error > 0;
    add_row(point, camera.jacobian(point).transpose() * match.edge.normal, error,
            evidence.edge_weight *
                robust_weight(error, maybe_hidden ? 1 : tolerance * match.deviation) /
                square(match.deviation * (match.beside_hand ? 1.5F : 1)));
  }
  for (const auto& [surface, found] : evidence.depths) {
    const Vec3 point = pose * surface.point;
    const Vec3 normal = pose.orientation * surface.normal;
    const float error = normal.dot(point - found);
    add_row(point, normal, error,
            robust_weight(error, tolerance * depth_noise) / square(depth_noise));
  }
  for (const PointMatch& match : evidence.points) {
    const Vec3 point = pose * match.point;
    const Pixel error = match.miss(camera, pose);
    const Eigen::Matrix<float, 2, 3> rows = match.whitening * camera.jacobian(point);
    for (const int axis : {0, 1})
      add_row(point, rows.row(axis), error[axis], robust_weight(error.norm(), tolerance));
  }
}

Pose fit_pose(const Evidence& evidence, const Pinhole& camera, Pose pose, const Prior& prior,
              std::initializer_list<float> tolerances) {
  for (const float tolerance : tolerances) {
    PoseEquations equations;
    equations.add(prior, pose);
    equations.add(evidence, camera, pose, tolerance);
    if (const Twist step = -equations.hessian.ldlt().solve(equations.gradient); step.allFinite())
      pose = moved(pose, step);
  }
  return pose;
}

}  // namespace deft::trackers
