#include "fit.hpp"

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
  Terms() : slopes_(most_rows, frame_width), errors_(most_rows) {}

  /// `slope` starts at `column`. A robust term has Cauchy's loss.
  void add(const Eigen::Ref<const Eigen::VectorXf>& error,
           const Eigen::Ref<const Eigen::MatrixXf>& slope, int column, float deviation,
           bool may_be_wrong) {
    const float size = error.squaredNorm() / square(deviation);
    const bool yields = may_be_wrong && robust;
    cost += yields ? square(outlier) * std::log1p(size / square(outlier)) : size;
    const float scale = 1 / (deviation * (yields ? std::sqrt(1 + size / square(outlier)) : 1));
    errors_.segment(rows_, error.size()) = scale * error;
    slopes_.middleRows(rows_, error.size()).setZero().middleCols(column, slope.cols()) =
        scale * slope;
    rows_ += error.size();
  }
  void add(float error, const Eigen::Ref<const Eigen::MatrixXf>& slope, int column, float deviation,
           bool may_be_wrong) {
    add(Eigen::Matrix<float, 1, 1>(error), slope, column, deviation, may_be_wrong);
  }

  /// Hands the rows over, and starts afresh.
  void flush(int frame, Banded* equations) {
    if (equations != nullptr)
      equations->add(frame, slopes_.topRows(rows_).cast<double>(),
                     errors_.head(rows_).cast<double>());
    rows_ = 0;
  }

  bool robust = true;
  double cost = 0;

 private:
  static constexpr int most_rows = 256;
  Eigen::MatrixXf slopes_;
  Eigen::VectorXf errors_;
  Eigen::Index rows_ = 0;
};

void Fit::add_hand(const HandSighting& seen, const Moment& moment, const PosedHand& hand,
                   Terms& terms) const {
  if (!seen.pixels || !capture_.camera) {
    for (int point = 0; seen.points && point < hand_point_count; ++point)
      terms.add(hand.points[point] - (*seen.points)[point], hand.slope(point), 0,
                std::max(noise_.points, least_point_noise), true);
    return;
  }
  Eigen::Matrix<float, 3, HandPose::size> mean_slope =
      Eigen::Matrix<float, 3, HandPose::size>::Zero();
  for (int point = 0; point < hand_point_count; ++point)
    mean_slope += hand.slope(point) / hand_point_count;
  const Vec3 middle = mean_of(hand.points);
  const float pixel_noise =
      std::max(noise_.rays * std::abs(moment.hand.palm.position.z()), least_pixel_noise);
  for (int point = 0; point < hand_point_count; ++point) {
    const auto across = across_ray(*capture_.camera, (*seen.pixels)[point]);
    terms.add(across * hand.points[point], across.lazyProduct(hand.slope(point)), 0, pixel_noise,
              true);
    if (seen.points) {
      // Only their depths say more than the pixels do.
      terms.add((hand.points[point] - middle - (*seen.points)[point] + mean_of(*seen.points)).z(),
                hand.slope(point).row(2) - mean_slope.row(2), 0, guessed_depth_noise, true);
    }
    if (seen.depths[point] > 0 && terms.robust)
      terms.add(hand.points[point].z() - seen.depths[point] - skin_depth, hand.slope(point).row(2),
                0, skin_depth, true);
  }
}

/// Fingers bend forwards, and hardly sideways past the knuckle. Pixels need that; points do not.
void Fit::add_anatomy(const Angles& angles, Terms& terms) const {
  const float looseness = capture_.camera ? 1 : 6;
  const Eigen::MatrixXf one = Eigen::MatrixXf::Ones(1, 1);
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

void Fit::add_contact(const Moment& moment, const PosedHand& hand, float softness,
                      Terms& terms) const {
  const auto add_gap = [&](const Ball& ball, bool pulling) {
    const Vec3 center = (hand.points[ball.point] + hand.points[ball.other]) / 2;
    const auto [height, local_normal] = distance(*object_, moment.object.to_local(center));
    const float gap = height - ball.radius;
    constexpr float furthest_touch = 0.025F;  // m
    if (pulling ? gap < 0 || gap > furthest_touch : gap >= 0) return;
    const Vec3 normal = moment.object.orientation * local_normal;
    Eigen::Matrix<float, 1, frame_width> slope;
    slope << normal.transpose().lazyProduct(hand.slope(ball.point) + hand.slope(ball.other)) / 2,
        -normal.transpose(), normal.cross(center - moment.object.position).transpose();
    terms.add(gap, slope, 0, pulling ? touch_noise : softness, pulling);
  };
  for (const Ball& ball : flesh()) add_gap(ball, false);
  for (int finger = 0; finger < human_fingers; ++finger) {
    const std::optional<Vec3>& place = moment.grip[finger];
    if (!place) continue;
    const int tip = hand_point(finger, 3);
    Eigen::Matrix<float, 3, frame_width> slope;
    slope << hand.slope(tip), -Mat3::Identity(), cross_matrix(moment.object.orientation * *place);
    terms.add(hand.points[tip] - moment.object * *place, slope, 0,
              grip_noise / square(moment.firmness), false);
  }
  // An image leaves the fingertips' depth open, but those that carry an object are on it.
  for (int finger = 0; capture_.camera && moment.phase == Phase::held && finger < 3; ++finger)
    add_gap({hand_point(finger, 3), hand_point(finger, 3), 0.003F}, true);
}

Vec3 Fit::position_deviation() const { return noise_.object_position.cwiseMax(least_point_noise); }
Vec3 Fit::turn_deviation(int frame) const {
  return noise_.object_turn[frame].cwiseMax(least_turn_noise);
}

double Fit::evaluate(std::span<const Moment> moments, int first, const Stage& stage,
                     Banded* equations) const {
  Terms terms;
  terms.robust = stage.robust;
  const auto seconds_before = [&](int index) {
    return capture_.frames[first + index].seconds - capture_.frames[first + index - 1].seconds;
  };
  for (int index = 0; const Moment& moment : moments) {
    const Capture::Frame& frame = capture_.frames[first + index];
    const PosedHand hand = shape_.posed(moment.hand);
    if (frame.hand) add_hand(*frame.hand, moment, hand, terms);
    add_anatomy(moment.hand.angles, terms);
    if (frame.object) {
      const Mat3 per_shift = position_deviation().cwiseInverse().asDiagonal();
      const Mat3 per_turn = turn_deviation(first + index).cwiseInverse().asDiagonal();
      terms.add(per_shift * (moment.object.position - frame.object->pose.position), per_shift,
                object_column, 1, true);
      terms.add(per_turn * turn_between(frame.object->pose, moment.object), per_turn,
                object_column + 3, 1, true);
    }
    if (object_ != nullptr && stage.softness > 0) add_contact(moment, hand, stage.softness, terms);
    terms.flush(index, equations);
    if (index > 0)
      terms.cost += add_steadiness(moments[index - 1], moment, seconds_before(index),
                                   noise_.rough_object_turn, capture_.camera && !stage.object_fixed,
                                   index - 1, equations);
    if (index > 1) {
      terms.cost += add_smoothness(moments.subspan(index - 2).first<3>(), seconds_before(index - 1),
                                   seconds_before(index), index - 2, equations);
    }
    ++index;
  }
  return terms.cost;
}

double Fit::descend(std::span<Moment> moments, int first, const Stage& stage) const {
  Eigen::VectorXd damping = Eigen::VectorXd::Ones(frame_width);
  if (stage.object_fixed) damping.tail<6>().setConstant(1e14);
  // Of the cost. One frame's penetration is a small share of a long motion's.
  const double settled = stage.object_fixed ? 1e-5 : 1e-3;
  double cost = 0;
  for (int iteration = 0; iteration < stage.iterations; ++iteration) {
    Banded equations(static_cast<int>(moments.size()), frame_width);
    const double before = cost = evaluate(moments, first, stage, &equations);
    Eigen::MatrixXf step = equations.solve(damping).cast<float>();
    for (int halving = 0; halving < 10 && cost == before; ++halving, step /= 2) {
      std::vector<Moment> tried(moments.begin(), moments.end());
      for (int index = 0; Moment& moment : tried) move(moment, step.col(index++));
      if (const double found = evaluate(tried, first, stage, nullptr); found < cost) {
        cost = found;
        std::ranges::copy(tried, moments.begin());
      }
    }
    if (before - cost < settled * cost) break;
  }
  return cost;
}

float Fit::hand_agreement(int frame, const Moment& moment) const {
  const std::optional<HandSighting>& seen = capture_.frames[frame].hand;
  const HandPoints points = shape_.posed(moment.hand).points;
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

std::array<bool, 2> Fit::object_agreement(int frame, const Moment& moment) const {
  const std::optional<ObjectSighting>& seen = capture_.frames[frame].object;
  const auto within = [](const Vec3& error, const Vec3& deviation, float allowance) {
    return (error.array().abs() < 3 * deviation.array() + allowance).all();
  };
  if (!seen) return {object_ == nullptr, object_ == nullptr};
  return {
      within(moment.object.position - seen->pose.position, position_deviation(), tolerated_miss),
      within(turn_between(seen->pose, moment.object), turn_deviation(frame), radians(20))};
}

float Fit::penetration(const Moment& moment) const {
  const HandPoints points = shape_.posed(moment.hand).points;
  float deepest = 0;
  for (const auto& [point, other, radius] : flesh()) {
    const Vec3 center = moment.object.to_local((points[point] + points[other]) / 2);
    if (object_ != nullptr)
      deepest = std::max(deepest, radius - distance(*object_, center).distance);
  }
  return deepest;
}

}  // namespace deft::capture
