#include "bundle.hpp"

#include <Eigen/Cholesky>

namespace deft::trackers {
namespace {

constexpr float tolerance = 3;  // Deviations.
/// Holds back a step that nothing else fixes, such as a can's turn about its axis.
constexpr float usual_shift = 0.02F;  // m
constexpr float usual_turn = 0.1F;    // rad

/// How a landmark slides over the mesh, in the mesh's frame, as its keyframe's pose changes.
Eigen::Matrix<float, 3, 6> slide_jacobian(const Pose& pose, const SurfacePoint& surface) {
  const Vec3 point = pose * surface.point;
  const Vec3 normal = pose.orientation * surface.normal;
  const Mat3 along_ray = point * normal.transpose() / normal.dot(point);
  return pose.orientation.conjugate().toRotationMatrix() * (along_ray - Mat3::Identity()) *
         point_jacobian(pose, point);
}

void place_landmarks(const Model& model, Keyframe& keyframe) {
  constexpr float grazing = -0.1F;
  for (auto& [pixel, surface] : keyframe.landmarks) {
    const auto hit = surface_at(model, keyframe.view.camera(), keyframe.pose, pixel);
    if (hit &&
        (keyframe.pose.orientation * hit->normal).dot((keyframe.pose * hit->point).normalized()) <
            grazing)
      surface = *hit;
  }
}

}  // namespace

void adjust_bundle(const Model& model, Keyframes& keyframes, const Prior& first, int iterations) {
  const long size = 6 * std::ssize(keyframes);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    Eigen::MatrixXd hessian = Eigen::MatrixXd::Zero(size, size);
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(size);
    for (long own = 0; Keyframe& keyframe : keyframes) {
      const Pose& pose = keyframe.pose;
      const Pinhole& camera = keyframe.view.camera();
      for (PointMatch& match : keyframe.evidence.points) {
        const Keyframe& host = keyframes[match.keyframe];
        const SurfacePoint& surface = host.landmarks[match.landmark].surface;
        match.point = surface.point;
        const Vec3 point = pose * match.point;
        const Pixel error = match.miss(camera, pose);
        const Eigen::Matrix<float, 2, 3> projection = match.whitening * camera.jacobian(point);
        const Eigen::Matrix<float, 2, 6> by_host =
            projection * pose.orientation.toRotationMatrix() * slide_jacobian(host.pose, surface);
        const Eigen::Matrix<float, 6, 2> weighted =
            robust_weight(error.norm(), tolerance) * by_host.transpose();
        const Matrix6 shared = weighted * (projection * point_jacobian(pose, point));
        const long other = 6L * match.keyframe;
        hessian.block<6, 6>(other, other) += (weighted * by_host).cast<double>();
        hessian.block<6, 6>(other, own) += shared.cast<double>();
        hessian.block<6, 6>(own, other) += shared.transpose().cast<double>();
        gradient.segment<6>(other) += (weighted * error).cast<double>();
      }
      PoseEquations equations;
      equations.add(keyframe.evidence, camera, pose, tolerance);
      equations.add({pose, usual_shift, usual_turn}, pose);
      if (own == 0) equations.add(first, pose);
      hessian.block<6, 6>(own, own) += equations.hessian.cast<double>();
      gradient.segment<6>(own) += equations.gradient.cast<double>();
      own += 6;
    }
    const Eigen::VectorXf step = -hessian.ldlt().solve(gradient).cast<float>();
    if (!step.allFinite()) return;
    for (long own = 0; Keyframe& keyframe : keyframes) {
      keyframe.pose = moved(keyframe.pose, step.segment<6>(own));
      place_landmarks(model, keyframe);
      own += 6;
    }
  }
}

}  // namespace deft::trackers
