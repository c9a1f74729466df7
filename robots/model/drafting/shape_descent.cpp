#include "shape_descent.hpp"

#include <Eigen/Cholesky>
#include <deft/mechanism.hpp>

namespace deft::urdf_robot {
namespace {

/// Shift and turn in the shape's own frame, half extents, and radius.
using Step = Eigen::Matrix<float, 10, 1>;
constexpr int first_size = 6;
constexpr float gentle_weight = 0.05F;  // Of the square of a miss, so that small ones count too.

/// A probe touches one piece, so each piece has equations of its own.
struct NormalEquations {
  Eigen::Matrix<float, 10, 10> hessian = Eigen::Matrix<float, 10, 10>::Zero();
  Step gradient = Step::Zero();
};

std::vector<NormalEquations> linearize(const Cover& cover, const std::vector<Probe>& probes) {
  std::vector<NormalEquations> all(cover.pieces.size());
  for (std::size_t index = 0; index < probes.size(); ++index) {
    if (cover.nearest[index] < 0) continue;
    const Shape& shape = cover.pieces[cover.nearest[index]].shape;
    const Vec3 local = shape.pose.to_local(probes[index].center);
    const Vec3 normal = distance({{}, shape.half_extents, shape.radius}, local).normal;
    Step jacobian;
    // Turns are measured along the shape's rim, so that every unknown is a length.
    jacobian << normal, local.cross(normal) / shape.bounding_radius(), normal.cwiseAbs(), 1;
    jacobian /= -probes[index].tolerance;
    const float miss = cover.misses[index];
    NormalEquations& own = all[cover.nearest[index]];
    own.hessian.noalias() += ((2 * square(miss) + gentle_weight) * jacobian) * jacobian.transpose();
    own.gradient += (square(miss) + gentle_weight) * miss * jacobian;
  }
  return all;
}

Piece stepped(Piece piece, NormalEquations equations, float damping) {
  Shape& shape = piece.shape;
  auto& [hessian, gradient] = equations;
  const Eigen::Vector4f least(0, 0, 0, min_edge_radius);
  Eigen::Vector4f sizes;
  sizes << shape.half_extents, shape.radius;
  hessian.diagonal().array() += damping * hessian.diagonal().maxCoeff() + 1e-6F;
  for (int size = 0; size < 4; ++size) {
    const int unknown = first_size + size;
    if (!(piece.capsule && size < 2) && (sizes[size] > least[size] || gradient[unknown] < 0))
      continue;
    hessian.row(unknown).setZero();
    hessian.col(unknown).setZero();
    hessian(unknown, unknown) = 1;
    gradient[unknown] = 0;
  }
  const Step step = -hessian.llt().solve(gradient);
  shape.pose = shape.pose *
               Pose{step.head<3>(), rotation(Vec3(step.segment<3>(3) / shape.bounding_radius()))};
  shape.pose.orientation.normalize();
  sizes = (sizes + step.tail<4>()).cwiseMax(least);
  shape.half_extents = sizes.head<3>();
  shape.radius = sizes[3];
  return piece;
}

}  // namespace

float cost_of(float miss) { return square(miss) * (square(miss) / 4 + gentle_weight / 2); }

Cover::Cover(std::vector<Piece> given, const std::vector<Probe>& probes)
    : pieces(std::move(given)), nearest(probes.size(), -1), misses(probes.size()) {
  std::ranges::transform(probes, misses.begin(), &Probe::to_exact);
  for (int number = 0; number < std::ssize(pieces); ++number) {
    const auto& [pose, half_extents, radius] = pieces[number].shape;
    const Mat3 to_local = pose.orientation.conjugate().toRotationMatrix();
    for (std::size_t index = 0; index < probes.size(); ++index) {
      // As `distance`, without its normal: most of a fit's time is spent here.
      const Vec3 beyond =
          (to_local * (probes[index].center - pose.position)).cwiseAbs() - half_extents;
      const float deepest = beyond.maxCoeff();
      if (deepest - radius >= misses[index]) continue;
      const float length = (deepest > 0 ? beyond.cwiseMax(0).norm() : deepest) - radius;
      if (length >= misses[index]) continue;
      misses[index] = length;
      nearest[index] = number;
    }
  }
  for (std::size_t index = 0; index < probes.size(); ++index) {
    misses[index] = (misses[index] - probes[index].clearance) / probes[index].tolerance;
    cost += cost_of(misses[index]);
    worst = std::max(worst, std::abs(misses[index]));
  }
}

Cover descend(Cover cover, const std::vector<Probe>& probes, int iterations) {
  constexpr double least_gain = 0.003;  // Of the cost, in one step.
  float damping = 1e-3F;
  std::vector<NormalEquations> equations = linearize(cover, probes);
  for (int iteration = 0; iteration < iterations; ++iteration) {
    std::vector<Piece> pieces = cover.pieces;
    for (std::size_t number = 0; number < pieces.size(); ++number)
      pieces[number] = stepped(pieces[number], equations[number], damping);
    Cover tried(std::move(pieces), probes);
    if (!(tried.cost < cover.cost)) {
      damping *= 8;
      continue;
    }
    const bool settled = tried.cost > (1 - least_gain) * cover.cost;
    cover = std::move(tried);
    if (settled) break;
    damping = std::max(damping / 3, 1e-4F);
    equations = linearize(cover, probes);
  }
  return cover;
}

}  // namespace deft::urdf_robot
