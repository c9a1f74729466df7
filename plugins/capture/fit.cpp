#include "fit.hpp"

#include <deft/threads.hpp>
#include <numeric>
#include <ranges>

namespace deft::capture {
namespace {

// Deviations. Estimates err slowly as well as by jitter, so the measured noise has a floor.
constexpr float least_point_noise = 0.0015F;   // m
constexpr float least_pixel_noise = 0.003F;    // m, at the hand's distance.
constexpr float least_turn_noise = 0.012F;     // rad
constexpr float guessed_depth_noise = 0.008F;  // m; of keypoints that an image alone gave.
constexpr float grip_noise = 0.001F;           // m
constexpr float touch_noise = 0.004F;          // m

constexpr float outlier = 3;              // Deviations, beyond which an estimate's weight falls.
constexpr float tolerated_miss = 0.015F;  // m

/// A ball of flesh: about a keypoint, or about the middle of its bone.
struct Ball {
  int point, other;
  float radius;
};

std::array<Ball, 2 * hand_point_count - 1> flesh() {
  constexpr float finger = 0.003F;  // m; data sets put fingertips on the skin, so they have none.
  std::array<Ball, 2 * hand_point_count - 1> balls{{{0, 0, finger}}};
  for (int point = 1; point < hand_point_count; ++point) {
    balls[2 * point - 1] = {point, point, point % 4 == 0 ? 0 : finger};
    balls[2L * point] = {point, parent_point(point), finger};
  }
  return balls;
}

Vec3 mean_of(const HandPoints& points) {
  return Eigen::Map<const Eigen::Matrix3Xf>(points[0].data(), 3, hand_point_count).rowwise().mean();
}

}  // namespace

/// One frame's rows, in deviations.
class Fit::Terms {
 public:
  /// Without `equations`, only the cost is summed.
  explicit Terms(Banded* equations)
      : equations_(equations), jacobian_(most_rows, frame_width), errors_(most_rows) {}

  /// `jacobian` starts at `column`. A robust term has Cauchy's loss.
  template <class Errors, class Rows>
  void add(const Eigen::MatrixBase<Errors>& errors, const Rows& jacobian, int column,
           float deviation, bool may_be_wrong) {
    constexpr int count = Errors::RowsAtCompileTime;
    const Eigen::Vector<float, count> error = errors;
    const float size = error.squaredNorm() / square(deviation);
    const bool yields = may_be_wrong && robust;
    cost += yields ? square(outlier) * std::log1p(size / square(outlier)) : size;
    if (equations_ == nullptr) return;
    const float scale = 1 / (deviation * (yields ? std::sqrt(1 + size / square(outlier)) : 1));
    errors_.segment<count>(rows_) = scale * error;
    jacobian_.middleRows<count>(rows_).setZero();
    jacobian_.block<count, Rows::ColsAtCompileTime>(rows_, column) = scale * jacobian;
    rows_ += count;
  }
  template <class Row>
  void add(float error, const Row& jacobian, int column, float deviation, bool may_be_wrong) {
    add(Eigen::Matrix<float, 1, 1>(error), jacobian, column, deviation, may_be_wrong);
  }

  /// Hands the rows over, and starts afresh.
  void flush(int frame) {
    if (equations_ != nullptr)
      equations_->add(frame, jacobian_.topRows(rows_).cast<double>(),
                      errors_.head(rows_).cast<double>());
    rows_ = 0;
  }

  bool robust = true;
  double cost = 0;

 private:
  static constexpr int most_rows = 256;
  Banded* equations_;
  Matrix jacobian_;
  Eigen::VectorXf errors_;
  Eigen::Index rows_ = 0;
};

void Fit::add_hand(const HandSighting& seen, const FrameState& state, const PosedHand& hand,
                   Terms& terms) const {
  if (!seen.pixels || !capture_.camera) {
    for (int point = 0; seen.points && point < hand_point_count; ++point)
      terms.add(hand.points[point] - (*seen.points)[point], hand.jacobian_of(point), 0,
                std::max(noise_.points, least_point_noise), true);
    return;
  }
  Eigen::Matrix<float, 3, HandPose::size> mean_jacobian =
      Eigen::Matrix<float, 3, HandPose::size>::Zero();
  for (int point = 0; point < hand_point_count; ++point)
    mean_jacobian += hand.jacobian_of(point) / hand_point_count;
  const Vec3 middle = mean_of(hand.points);
  const float pixel_noise =
      std::max(noise_.rays * std::abs(state.hand.palm.position.z()), least_pixel_noise);
  for (int point = 0; point < hand_point_count; ++point) {
    const auto across = across_ray(*capture_.camera, (*seen.pixels)[point]);
    terms.add(across * hand.points[point], across.lazyProduct(hand.jacobian_of(point)), 0,
              pixel_noise, true);
    if (seen.points) {
      // Only their depths say more than the pixels do.
      terms.add((hand.points[point] - middle - (*seen.points)[point] + mean_of(*seen.points)).z(),
                hand.jacobian_of(point).row(2) - mean_jacobian.row(2), 0, guessed_depth_noise,
                true);
    }
    if (seen.depths[point] > 0 && terms.robust)
      terms.add(hand.points[point].z() - seen.depths[point] - skin_depth,
                hand.jacobian_of(point).row(2), 0, skin_depth, true);
  }
}

/// Fingers bend forwards, and hardly sideways past the knuckle. Pixels need that; points do not.
void Fit::add_anatomy(const Angles& angles, Terms& terms) const {
  const float looseness = capture_.camera ? 1 : 6;
  const Eigen::Matrix<float, 1, 1> one(1);
  for (int index = 0; index < angles.size(); ++index) {
    const bool thumb = index < 6;
    const bool knuckle = index % 6 < 2;
    if (index % 2 == 1) {
      terms.add(angles[index], one, 6 + index,
                looseness * (knuckle ? 0.25F : 0.1F) * (thumb ? 3.F : 1.F), false);
      continue;
    }
    terms.add(angles[index] - 0.4F, one, 6 + index, looseness * 0.5F, false);
    const float beyond =
        angles[index] - std::clamp(angles[index], knuckle || thumb ? -0.6F : -0.1F, 1.9F);
    if (beyond != 0) terms.add(beyond, one, 6 + index, looseness * 0.05F, false);
  }
}

void Fit::add_contact(const FrameState& state, const PosedHand& hand, float softness,
                      Terms& terms) const {
  const auto add_gap = [&](const Ball& ball, bool pulling) {
    const Vec3 center = (hand.points[ball.point] + hand.points[ball.other]) / 2;
    const auto [height, local_normal] = distance(*object_, state.object.to_local(center));
    const float gap = height - ball.radius;
    constexpr float furthest_touch = 0.025F;  // m
    if (pulling ? gap < 0 || gap > furthest_touch : gap >= 0) return;
    const Vec3 normal = state.object.orientation * local_normal;
    Eigen::Matrix<float, 1, frame_width> jacobian;
    jacobian << normal.transpose().lazyProduct(hand.jacobian_of(ball.point) +
                                               hand.jacobian_of(ball.other)) /
                    2,
        -normal.transpose(), normal.cross(center - state.object.position).transpose();
    terms.add(gap, jacobian, 0, pulling ? touch_noise : softness, pulling);
  };
  for (const Ball& ball : flesh()) add_gap(ball, false);
  for (int finger = 0; finger < human_fingers; ++finger) {
    const std::optional<Vec3>& place = state.grip[finger];
    if (!place) continue;
    const int tip = hand_point(finger, 3);
    Eigen::Matrix<float, 3, frame_width> jacobian;
    jacobian << hand.jacobian_of(tip), -Mat3::Identity(),
        cross_matrix(state.object.orientation * *place);
    terms.add(hand.points[tip] - state.object * *place, jacobian, 0,
              grip_noise / square(state.firmness), false);
  }
  // An image leaves the fingertips' depth open, but those that carry an object are on it.
  for (int finger = 0; capture_.camera && state.phase == Phase::held && finger < 3; ++finger)
    add_gap({hand_point(finger, 3), hand_point(finger, 3), 0.003F}, true);
}

Vec3 Fit::position_deviation() const { return noise_.object_position.cwiseMax(least_point_noise); }
Vec3 Fit::turn_deviation(int frame) const {
  return noise_.object_turn[frame].cwiseMax(least_turn_noise);
}

void Fit::add_frame(int index, const FrameState& state, float softness, Terms& terms) const {
  const Capture::Frame& frame = capture_.frames[index];
  const PosedHand hand = shape_.posed(state.hand);
  if (frame.hand) add_hand(*frame.hand, state, hand, terms);
  add_anatomy(state.hand.angles, terms);
  if (frame.object) {
    const Mat3 per_shift = position_deviation().cwiseInverse().asDiagonal();
    const Mat3 per_turn = turn_deviation(index).cwiseInverse().asDiagonal();
    terms.add(per_shift * (state.object.position - frame.object->pose.position), per_shift,
              object_column, 1, true);
    terms.add(per_turn * turn_between(frame.object->pose, state.object), per_turn,
              object_column + 3, 1, true);
  }
  if (object_ != nullptr && softness > 0) add_contact(state, hand, softness, terms);
}

double Fit::evaluate(std::span<const FrameState> states, int first, const FitSettings& settings,
                     Banded* equations) const {
  // A frame's own terms touch its own block only. Fixed chunks keep the sum free of the threads.
  constexpr int chunk_frames = 16;
  const auto count = static_cast<int>(states.size());
  std::vector<double> costs((count + chunk_frames - 1) / chunk_frames);
  parallel_for(static_cast<int>(costs.size()), [&](int chunk) {
    Terms terms(equations);
    terms.robust = settings.robust;
    for (int index = chunk * chunk_frames; index < std::min(count, (chunk + 1) * chunk_frames);
         ++index) {
      add_frame(first + index, states[index], settings.softness, terms);
      terms.flush(index);
    }
    costs[chunk] = terms.cost;
  });
  double cost = std::accumulate(costs.begin(), costs.end(), 0.0);
  const auto seconds_before = [&](int index) {
    return capture_.frames[first + index].seconds - capture_.frames[first + index - 1].seconds;
  };
  for (int index = 1; index < count; ++index) {
    cost += add_steadiness(states[index - 1], states[index], seconds_before(index),
                           noise_.rough_object_turn, capture_.camera && !settings.object_fixed,
                           index - 1, equations);
    if (index == 1) continue;
    cost += add_smoothness(states.subspan(index - 2).first<3>(), seconds_before(index - 1),
                           seconds_before(index), index - 2, equations);
  }
  return cost;
}

double Fit::descend(std::span<FrameState> states, int first, const FitSettings& settings) const {
  Eigen::VectorXd damping = Eigen::VectorXd::Ones(frame_width);
  if (settings.object_fixed) damping.tail<6>().setConstant(1e14);
  // Of the cost. One frame's penetration is a small share of a long motion's.
  const double settled = settings.object_fixed ? 1e-5 : 1e-3;
  double cost = 0;
  for (int iteration = 0; iteration < settings.iterations; ++iteration) {
    Banded equations(static_cast<int>(states.size()), frame_width);
    const double before = cost = evaluate(states, first, settings, &equations);
    Eigen::MatrixXf step = equations.solve(damping).cast<float>();
    for (int halving = 0; halving < 10 && cost == before; ++halving, step /= 2) {
      std::vector<FrameState> tried(states.begin(), states.end());
      for (const auto [index, state] : std::views::enumerate(tried)) move(state, step.col(index));
      if (const double found = evaluate(tried, first, settings, nullptr); found < cost) {
        cost = found;
        std::ranges::copy(tried, states.begin());
      }
    }
    if (before - cost < settled * cost) break;
  }
  return cost;
}

float Fit::hand_agreement(int frame, const FrameState& state) const {
  const std::optional<HandSighting>& seen = capture_.frames[frame].hand;
  const HandPoints points = shape_.posed(state.hand).points;
  float agreeing = 0;
  for (int point = 0; seen && point < hand_point_count; ++point) {
    if (seen->pixels && capture_.camera) {
      const float miss =
          (across_ray(*capture_.camera, (*seen->pixels)[point]) * points[point]).norm();
      agreeing += miss < tolerated_miss && points[point].z() > 0 ? 1 : 0;
    } else if (seen->points) {
      agreeing +=
          (points[point] - (*seen->points)[point]).norm() < tolerated_miss + 3 * noise_.points ? 1
                                                                                               : 0;
    }
  }
  return agreeing / hand_point_count;
}

std::array<bool, 2> Fit::object_agreement(int frame, const FrameState& state) const {
  const std::optional<ObjectSighting>& seen = capture_.frames[frame].object;
  const auto within = [](const Vec3& error, const Vec3& deviation, float allowance) {
    return (error.array().abs() < 3 * deviation.array() + allowance).all();
  };
  if (!seen) return {object_ == nullptr, object_ == nullptr};
  return {within(state.object.position - seen->pose.position, position_deviation(), tolerated_miss),
          within(turn_between(seen->pose, state.object), turn_deviation(frame), radians(20))};
}

float Fit::penetration(const FrameState& state) const {
  const HandPoints points = shape_.posed(state.hand).points;
  float deepest = 0;
  for (const auto& [point, other, radius] : flesh()) {
    const Vec3 center = state.object.to_local((points[point] + points[other]) / 2);
    if (object_ != nullptr)
      deepest = std::max(deepest, radius - distance(*object_, center).distance);
  }
  return deepest;
}

}  // namespace deft::capture
