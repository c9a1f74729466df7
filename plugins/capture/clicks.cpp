#include "clicks.hpp"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <deft/error.hpp>
#include <deft/random.hpp>

#include "hand_model.hpp"

namespace deft::capture {
namespace {

/// Gauss-Newton on the pixels. Returns their root mean square error.
float fit_clicks(const std::vector<Click>& clicks, const Pinhole& camera, Pose& pose) {
  float error = 0;
  for (int iteration = 0; iteration < 60; ++iteration) {
    Eigen::Matrix<float, 6, 6> curvature = Eigen::Matrix<float, 6, 6>::Zero();
    Eigen::Matrix<float, 6, 1> gradient = Eigen::Matrix<float, 6, 1>::Zero();
    error = 0;
    for (const auto& [local, pixel] : clicks) {
      const Vec3 point = pose * local;
      if (!(point.z() > 0)) return unlimited;
      Eigen::Matrix<float, 2, 6> jacobian;
      jacobian << camera.jacobian(point),
          camera.jacobian(point) * cross_matrix(pose.position - point);
      const Pixel miss = camera.project(point) - pixel;
      curvature += jacobian.transpose() * jacobian;
      gradient += jacobian.transpose() * miss;
      error += miss.squaredNorm() / static_cast<float>(clicks.size());
    }
    curvature.diagonal() *= iteration < 20 ? 1.5F : 1.0001F;
    const Eigen::Matrix<float, 6, 1> step = -curvature.ldlt().solve(gradient);
    pose = {pose.position + step.head<3>(),
            (rotation(Vec3(step.tail<3>())) * pose.orientation).normalized()};
  }
  return std::sqrt(error);
}

bool lie_on_a_line(const std::vector<Click>& clicks) {
  const auto offset = [&](const Click& click) { return Vec3(click.point - clicks[0].point); };
  const Vec3 longest = offset(
      std::ranges::max(clicks, {}, [&](const Click& click) { return offset(click).norm(); }));
  return std::ranges::all_of(clicks, [&](const Click& click) {
    return offset(click).cross(longest).norm() <= 0.05F * longest.squaredNorm();
  });
}

}  // namespace

Pose pose_from_clicks(std::vector<Click> clicks, const Pinhole& camera) {
  if (clicks.size() < 4) throw InputError("give at least 4 points");
  if (lie_on_a_line(clicks))
    throw InputError("the points lie on one line, which leaves the object free to turn");
  Eigen::AlignedBox3f points;
  Eigen::AlignedBox2f pixels;
  for (const Click& click : clicks) {
    points.extend(click.point);
    pixels.extend(click.pixel);
  }
  for (Click& click : clicks) click.point -= points.center();
  const float range = camera.focal.mean() * points.sizes().norm() / (pixels.sizes().norm() + 1);
  Pose best;
  float least = unlimited;
  Random random;
  for (int start = 0; start < 60; ++start) {
    Pose pose{range * camera.ray(pixels.center()), random.orientation()};
    if (const float error = fit_clicks(clicks, camera, pose); error < least) {
      least = error;
      best = pose;
    }
  }
  if (least > 2 + 0.04F * pixels.sizes().norm()) {
    throw InputError(fmt::format(
        "no pose puts the points within {:.0f} pixels of theirs; is one mismatched?", least));
  }
  return best * Pose{-points.center()};
}

}  // namespace deft::capture
