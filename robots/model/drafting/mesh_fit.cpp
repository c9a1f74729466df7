// Starts from one shape, splits the worst until all fit, and then does without what it can.
#include "mesh_fit.hpp"

#include <deft/mechanism.hpp>

#include "envelope.hpp"
#include "shape_descent.hpp"

namespace deft::urdf_robot {
namespace {

constexpr int trial_iterations = 6;
constexpr int full_iterations = 30;

/// Around points that are given in `frame`.
Piece box_around(const Eigen::AlignedBox3f& points, const Pose& frame) {
  const Vec3 size = points.sizes().cwiseMax(4 * min_edge_radius);
  return {Shape::box(size, frame * Pose{points.center()}, size.minCoeff() / 4)};
}

/// The piece with the most cost, and the probe that it misses by most.
std::pair<int, Vec3> worst_place(const Cover& cover, const std::vector<Probe>& probes) {
  std::vector<float> excess(cover.pieces.size() + 1);
  for (std::size_t index = 0; index < probes.size(); ++index) {
    if (std::abs(cover.misses[index]) > 1)
      excess[cover.nearest[index] + 1] += cost_of(cover.misses[index]);
  }
  const int piece = static_cast<int>(std::ranges::max_element(excess) - excess.begin()) - 1;
  Vec3 contact = Vec3::Zero();
  float largest = 0;
  for (std::size_t index = 0; index < probes.size(); ++index) {
    if (cover.nearest[index] != piece || std::abs(cover.misses[index]) < largest) continue;
    largest = std::abs(cover.misses[index]);
    contact = probes[index].contact();
  }
  return {piece, contact};
}

/// The ways to mend the worst place with one more piece: to add it there, or to cut the piece that
/// is there along one of its axes, through that place or through its middle.
std::vector<std::vector<Piece>> growths_of(const Cover& cover, const std::vector<Probe>& probes) {
  const auto [piece, place] = worst_place(cover, probes);
  const Pose frame = piece < 0 ? Pose{} : cover.pieces[piece].shape.pose;
  std::vector<std::vector<Piece>> growths{cover.pieces};
  growths.back().push_back(box_around(Eigen::AlignedBox3f(frame.to_local(place)), frame));
  if (piece < 0) return growths;
  std::vector<Vec3> points;
  for (std::size_t index = 0; index < probes.size(); ++index) {
    if (cover.nearest[index] == piece) points.push_back(frame.to_local(probes[index].contact()));
  }
  for (const Vec3& through : {frame.to_local(place), Vec3(Vec3::Zero())}) {
    for (int axis = 0; axis < 3; ++axis) {
      constexpr float kerf = 0.001F;  // m; a step's face at the cut belongs to neither side.
      std::array<Eigen::AlignedBox3f, 2> sides;
      for (const Vec3& point : points) {
        if (const float height = point[axis] - through[axis]; std::abs(height) > kerf)
          sides[height > 0 ? 1 : 0].extend(point);
      }
      if (sides[0].isEmpty() || sides[1].isEmpty()) continue;
      std::vector<Piece>& pieces = growths.emplace_back(cover.pieces);
      pieces[piece] = box_around(sides[0], frame);
      pieces.push_back(box_around(sides[1], frame));
    }
  }
  return growths;
}

Cover best_of(const std::vector<std::vector<Piece>>& starts, const std::vector<Probe>& probes) {
  std::vector<Cover> tried;
  tried.reserve(starts.size());
  for (const std::vector<Piece>& pieces : starts)
    tried.push_back(descend({pieces, probes}, probes, trial_iterations));
  return descend(*std::ranges::min_element(tried, {}, &Cover::cost), probes, full_iterations);
}

Piece as_capsule(const Shape& shape) {
  Eigen::Index longest = 0;
  const float half = shape.half_extents.maxCoeff(&longest);
  const float widened = (shape.half_extents.sum() - half) / 2;
  const Vec3 end = (half - widened) * Vec3::Unit(longest);
  return {Shape::capsule(shape.pose * Vec3(-end), shape.pose * end, shape.radius + widened), true};
}

/// Drops each piece that the others can stand in for, and makes capsules, which are much faster to
/// collide, of the boxes that need not be boxes.
Cover lightened(Cover cover, const std::vector<Probe>& probes) {
  const auto accept = [&](const std::vector<Piece>& pieces) {
    constexpr float hopeless = 1.5F;
    Cover tried = descend({pieces, probes}, probes, trial_iterations);
    if (tried.worst < hopeless) tried = descend(std::move(tried), probes, full_iterations);
    if (!tried.fits()) return false;
    cover = std::move(tried);
    return true;
  };
  for (auto number = std::ssize(cover.pieces) - 1; number >= 0; --number) {
    std::vector<Piece> fewer = cover.pieces;
    fewer.erase(fewer.begin() + number);
    if ((!fewer.empty() && accept(fewer)) || cover.pieces[number].capsule) continue;
    std::vector<Piece> rounder = cover.pieces;
    rounder[number] = as_capsule(rounder[number].shape);
    accept(rounder);
  }
  return cover;
}

}  // namespace

std::vector<Shape> fit_mesh(const TriangleMesh& mesh, const std::vector<Probe>& probes,
                            std::size_t most_shapes) {
  if (Cover({}, probes).fits()) return {};
  std::vector<std::vector<Piece>> starts;
  for (const Shape& shape : envelope_candidates({.mesh = mesh})) starts.push_back({{shape}});
  Cover cover = best_of(starts, probes);
  Cover best = cover;
  while (!cover.fits() && cover.pieces.size() < most_shapes) {
    cover = best_of(growths_of(cover, probes), probes);
    if (cover.worst < best.worst) best = cover;
  }
  if (best.fits()) best = lightened(std::move(best), probes);

  std::vector<Shape> shapes;
  for (Piece& piece : best.pieces) {
    constexpr float least_extent = 5e-5F;  // m
    Vec3& half = piece.shape.half_extents;
    half = (half.array() > least_extent).select(half, 0);
    shapes.push_back(in_standard_axes(piece.shape));
  }
  return shapes;
}

}  // namespace deft::urdf_robot
