#include "patch.hpp"

#include <Eigen/Cholesky>
#include <opencv2/imgproc.hpp>

namespace deft::trackers {
namespace {

constexpr int most_steps = 8;
constexpr float settled = 0.05F;     // Pixels.
constexpr float furthest = 5;        // Pixels.
constexpr float patch_noise = 0.6F;  // Pixels.
/// Keeps a patch with one edge from running along it.
constexpr float damping = 0.02F;

/// Takes each channel's mean away.
void center(float* colors) {
  Eigen::Map<Eigen::Matrix<float, 3, Patch::side * Patch::side>> channels(colors);
  channels.colwise() -= channels.rowwise().mean().eval();
}

}  // namespace

Patch::Patch(const SurfacePoint& surface, const View& source, const Pose& source_pose,
             const View& target, const Pose& target_pose, int level)
    : target_(target.image(level)),
      scale_(static_cast<float>(1 << level)),
      expected_(target.camera().project(target_pose * surface.point) / scale_) {
  Eigen::Matrix<float, 3, 2> tangents;
  tangents << surface.normal.unitOrthogonal(),
      surface.normal.cross(surface.normal.unitOrthogonal());
  const auto projected = [&](const View& view, const Pose& pose) -> Eigen::Matrix2f {
    return view.camera().jacobian(pose * surface.point) * pose.orientation.toRotationMatrix() *
           tangents;
  };
  const Eigen::Matrix2f warp =
      projected(source, source_pose) * projected(target, target_pose).inverse();
  // With a border, for the gradients.
  constexpr int wide = side + 2;
  const Pixel corner = source.camera().project(source_pose * surface.point) / scale_ -
                       warp * Pixel::Constant((wide - 1) / 2.F);
  Eigen::Matrix<std::uint8_t, 3 * wide, wide> bytes;
  cv::warpAffine(
      source.image(level), cv::Mat(wide, wide, CV_8UC3, bytes.data()),
      cv::Matx23f(warp(0, 0), warp(0, 1), corner.x(), warp(1, 0), warp(1, 1), corner.y()),
      {wide, wide}, cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_REPLICATE);
  const Eigen::Matrix<float, 3 * wide, wide> values = bytes.cast<float>();
  const auto shifted = [&](long right, long down) {
    return values.block<3 * side, side>(3 * (1 + right), 1 + down);
  };
  using Square = Eigen::Map<Eigen::Matrix<float, 3 * side, side>>;
  Square(colors_.data()) = shifted(0, 0);
  Square(gradients_.col(0).data()) = (shifted(1, 0) - shifted(-1, 0)) / 2;
  Square(gradients_.col(1).data()) = (shifted(0, 1) - shifted(0, -1)) / 2;
  for (float* colors : {colors_.data(), gradients_.col(0).data(), gradients_.col(1).data()})
    center(colors);
}

std::optional<Patch::Found> Patch::locate() const {
  Eigen::Matrix2f hessian = gradients_.transpose().lazyProduct(gradients_);
  hessian.diagonal().array() += damping * hessian.trace() + 1;
  const Eigen::Matrix2f inverse = hessian.inverse();
  const Eigen::AlignedBox2f inside(Pixel::Constant(side / 2.F),
                                   Pixel(target_.cols, target_.rows).array() - side / 2.F - 1);
  const float contrast = colors_.norm();
  Found found{expected_, Eigen::Matrix2f((2 * hessian / hessian.trace()).llt().matrixU()) /
                             (scale_ * patch_noise)};
  Colors seen;
  for (int step = 0; step < most_steps; ++step) {
    if (!inside.contains(found.pixel) || (found.pixel - expected_).norm() > furthest)
      return std::nullopt;
    cv::getRectSubPix(target_, {side, side}, point_of(found.pixel),
                      cv::Mat(side, side, CV_32FC3, seen.data()), CV_32F);
    center(seen.data());
    seen *= contrast / (seen.norm() + 1);
    found.correlation = seen.dot(colors_) / (square(contrast) + 1);
    seen -= colors_;
    const Pixel change = inverse * Pixel(gradients_.col(0).dot(seen), gradients_.col(1).dot(seen));
    found.pixel -= change;
    if (change.norm() < settled) break;
  }
  found.pixel *= scale_;
  return found;
}

}  // namespace deft::trackers
