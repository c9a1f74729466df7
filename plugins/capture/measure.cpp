#include "measure.hpp"

#include <Eigen/Cholesky>
#include <ranges>

#include "start.hpp"

namespace deft::capture {
namespace {

constexpr std::size_t most_samples = 60;  // Frames.
constexpr float usual_difference =
    0.004F;                            // Of a hand's proportions from an adult's usual ones, m.
constexpr float pixel_error = 0.003F;  // m
constexpr float usual_bend = 0.3F;     // rad

/// One Gauss-Newton step on the proportions, allowing for each frame's pose following them.
void reshape(const Capture& capture, const Pinhole& camera, const std::vector<FrameState>& states,
             HandShape& shape) {
  const HandShape usual(capture.left);
  const Eigen::Index size = shape.proportions.size();
  Eigen::MatrixXf curvature = Eigen::MatrixXf::Identity(size, size) / square(usual_difference);
  Eigen::VectorXf gradient = (shape.proportions - usual.proportions) / square(usual_difference);
  for (std::size_t index = 0; index < states.size(); ++index) {
    const std::optional<HandSighting>& seen = capture.frames[index].hand;
    if (!seen || !seen->pixels) continue;
    const PosedHand hand = shape.posed(states[index].hand);
    Eigen::MatrixXf across = Eigen::MatrixXf::Zero(2L * hand_point_count, 3L * hand_point_count);
    Eigen::VectorXf errors(across.rows());
    for (long point = 0; point < hand_point_count; ++point) {
      // The slope is the projection's, so that nothing is gained by a smaller, nearer hand.
      across.block<2, 3>(2 * point, 3 * point) =
          across_ray(camera, camera.project(hand.points[point])) / pixel_error;
      errors.segment<2>(2 * point) =
          across_ray(camera, (*seen->pixels)[point]) * hand.points[point] / pixel_error;
    }
    const Eigen::MatrixXf by_shape = across * shape.proportion_jacobian(states[index].hand);
    const Eigen::MatrixXf by_pose = across * Eigen::MatrixXf(hand.jacobian);
    Eigen::MatrixXf of_pose = by_pose.transpose() * by_pose;
    of_pose.diagonal().array() += 1 / square(usual_bend);
    const Eigen::MatrixXf shared = by_pose.transpose() * by_shape;
    const Eigen::MatrixXf following = of_pose.llt().solve(shared);
    curvature += by_shape.transpose() * by_shape - shared.transpose() * following;
    // The angles' own gradient is balanced by their anatomy.
    gradient += (by_shape - by_pose.leftCols(6) * following.topRows(6)).transpose() * errors;
  }
  shape.proportions -= 0.7F * Eigen::MatrixXf(curvature.llt().solve(Eigen::MatrixXf(gradient)));
}

HandShape from_pixels(Capture capture, const Pinhole& camera, const Noise& noise) {
  const std::size_t stride = 1 + capture.frames.size() / most_samples;
  Frames samples;
  for (std::size_t index = 0; index < capture.frames.size(); index += stride)
    samples.push_back({capture.frames[index].seconds, capture.frames[index].hand});
  capture.frames = samples;
  HandShape shape(capture.left);
  const Fit fit(capture, noise, shape, nullptr);
  for (int round = 0; round < 2; ++round) {
    std::vector<FrameState> states = fit_each_frame(capture, noise, shape);
    for (int step = 0; step < 5; ++step) {
      reshape(capture, camera, states, shape);
      for (const auto [frame, state] : std::views::enumerate(states)) {
        fit.descend({&state, 1}, frame, {.robust = false});
      }
    }
  }
  return shape;
}

}  // namespace

HandShape measure_hand(const Capture& filtered, const Noise& noise) {
  // Noise lengthens a bone, so some frames are averaged first, each in its wrist's frame.
  constexpr int window = 5;
  std::vector<HandPoints> hands;
  for (const Capture::Frame& frame : filtered.frames) {
    if (frame.hand && frame.hand->points) hands.push_back(*frame.hand->points);
  }
  if (hands.empty()) return from_pixels(filtered, filtered.camera.value_or(Pinhole{}), noise);
  for (HandPoints& hand : hands) {
    const Pose wrist = wrist_frame(hand, filtered.left);
    for (Vec3& point : hand) point = wrist.to_local(point);
  }
  std::vector<HandPoints> means;
  for (std::size_t first = 0; first + window <= hands.size(); ++first) {
    HandPoints& mean = means.emplace_back(hands[first]);
    for (int point = 0; point < hand_point_count; ++point) {
      for (int other = 1; other < window; ++other) mean[point] += hands[first + other][point];
      mean[point] /= window;
    }
  }
  return {means.empty() ? hands : means, filtered.left};
}

}  // namespace deft::capture
