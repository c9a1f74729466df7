// Fits capsules and rounded boxes to geometry by how far it reaches in each direction. For given
// axes that reach is linear in a shape's centre, extents and radius, so a fit is least squares.
#include "envelope.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace deft::urdf_robot {
namespace {

constexpr int direction_count = 200;
constexpr float least_radius = 0.002F;  // m
/// An envelope is a box only if that is this much nearer, m.
constexpr float worth_a_box = 0.004F;

/// How far some geometry reaches in each of the directions.
struct Outline {
  Eigen::Matrix3Xf directions{3, direction_count};
  Eigen::Matrix3Xf farthest{3, direction_count};
  Eigen::VectorXf reach = Eigen::VectorXf::Constant(direction_count, -unlimited);

  explicit Outline(const Geometry& geometry) {
    for (int index = 0; index < direction_count; ++index)
      directions.col(index) = spread_direction(index, direction_count);
    for (const Lump& lump : geometry.lumps()) add(lump);
  }

  void add(const Lump& lump) {
    const Eigen::Map<const Eigen::Matrix3Xf> points(lump.points.front().data(), 3,
                                                    std::ssize(lump.points));
    const Eigen::MatrixX3f placed = points.transpose();
    for (int index = 0; index < direction_count; ++index) {
      Eigen::Index best = 0;
      const float length = (placed * directions.col(index)).maxCoeff(&best) + lump.radius;
      if (length <= reach[index]) continue;
      reach[index] = length;
      farthest.col(index) = placed.row(best).transpose() + lump.radius * directions.col(index);
    }
  }

  /// The longest is z.
  [[nodiscard]] Quat principal_axes() const {
    const Eigen::Matrix3Xf centred = farthest.colwise() - farthest.rowwise().mean();
    const Mat3 axes =
        Eigen::SelfAdjointEigenSolver<Mat3>(centred * centred.transpose()).eigenvectors();
    return axes_from(axes.col(0), axes.col(2));
  }
};

struct Fit {
  Shape shape{};
  float error = unlimited;  ///< Root mean square, m.
};

/// The shape may extend along the axes where `free` is 1.
Fit fit(const Outline& outline, const Quat& axes, Vec3 free) {
  Eigen::Matrix<float, Eigen::Dynamic, 7> terms(direction_count, 7);
  terms << outline.directions.transpose(),
      (axes.conjugate().toRotationMatrix() * outline.directions).cwiseAbs().transpose(),
      Eigen::VectorXf::Ones(direction_count);
  // Each unknown that comes out too small is pinned at its least, and the others are found again.
  Eigen::Matrix<double, 7, 1> least;
  least << Eigen::Vector3d::Constant(-unlimited), 0, 0, 0, least_radius;
  Eigen::Matrix<double, 7, 7> gram = (terms.transpose() * terms).cast<double>();
  Eigen::Matrix<double, 7, 1> pull = (terms.transpose() * outline.reach).cast<double>();
  const auto pin = [&](Eigen::Index unknown) {
    constexpr double stiff = 1e12;
    gram(unknown, unknown) += stiff;
    pull[unknown] += stiff * least[unknown];
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (free[axis] == 0) pin(3 + axis);
  }
  Eigen::Matrix<double, 7, 1> solved = gram.llt().solve(pull);
  Eigen::Index worst = 0;
  for (int round = 0; round < 4 && (solved - least).minCoeff(&worst) < -1e-6; ++round) {
    pin(worst);
    solved = gram.llt().solve(pull);
  }
  const Eigen::Matrix<float, 7, 1> found = solved.cast<float>();
  const Vec3 extents = (found.segment<3>(3).array() > 1e-4F).select(found.segment<3>(3), 0);
  return {{{found.head<3>(), axes}, extents, found[6]},
          (terms * found - outline.reach).norm() / std::sqrt(float{direction_count})};
}

void keep_better(Fit& best, const Fit& tried) {
  if (tried.error < 0.95F * best.error) best = tried;  // In a near tie, the link's own axes.
}

Fit best_capsule(const Outline& outline) {
  Fit best;
  for (const Quat& axes : {Quat::Identity(), outline.principal_axes()}) {
    for (int axis = 0; axis < 3; ++axis) keep_better(best, fit(outline, axes, Vec3::Unit(axis)));
  }
  return best;
}

}  // namespace

Shape in_standard_axes(const Shape& shape) {
  Eigen::Index axis = 0;
  const Vec3& half = shape.half_extents;
  shape.dimensions() == 1 ? half.maxCoeff(&axis) : half.minCoeff(&axis);
  const Quat turn = axes_from(Vec3::Unit((axis + 1) % 3), Vec3::Unit(axis));
  return {shape.pose * Pose{Vec3::Zero(), turn},
          {half[(axis + 1) % 3], half[(axis + 2) % 3], half[axis]},
          shape.radius};
}

Shape envelope_of(const Geometry& geometry) {
  const Outline outline(geometry);
  const Fit capsule = best_capsule(outline);
  Fit box = fit(outline, Quat::Identity(), Vec3::Ones());
  keep_better(box, fit(outline, outline.principal_axes(), Vec3::Ones()));
  return in_standard_axes(capsule.error - box.error > worth_a_box ? box.shape : capsule.shape);
}

std::array<Shape, 3> envelope_candidates(const Geometry& geometry) {
  const Outline outline(geometry);
  return {best_capsule(outline).shape, fit(outline, Quat::Identity(), Vec3::Ones()).shape,
          fit(outline, outline.principal_axes(), Vec3::Ones()).shape};
}

}  // namespace deft::urdf_robot
