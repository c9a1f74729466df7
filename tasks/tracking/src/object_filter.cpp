#include "object_filter.hpp"

namespace deft::tracking {
namespace {

constexpr float new_share = 0.35F;  // A reading's weight in the quick average.
/// A mean this many standard deviations beyond any possible misplacement is the sensor's bias.
constexpr float bias_deviations = 3.5F;
constexpr float longest_mean = 18;  // Readings.

}  // namespace

void ObjectFilter::begin(const Pose& wrist, float max_misplacement, float noise) {
  noise_ = noise;
  max_misplacement_ = max_misplacement;
  count_ = held_count_ = 0;
  mean_offset_ = mean_turn_ = misplacement_ = bias_ = slip_ = twist_ = mean_slip_ = mean_twist_ =
      Vec3::Zero();
  // The sensor's first readings are all of the start, and so is the hand that they are set beside.
  wrists_.fill(wrist);
}

void ObjectFilter::add_resting(const Pose& reading, const TrackFrame& frame) {
  const Pose& expected = frame.object.pose;
  ++count_;
  mean_offset_ += (reading.position - expected.position - mean_offset_) / count_;
  mean_turn_ +=
      (rotation_vector(reading.orientation * expected.orientation.conjugate()) - mean_turn_) /
      count_;

  const float variance = square(noise_) / count_;
  const Vec3 limit(max_misplacement_, max_misplacement_, 0);
  const bool possible =
      (mean_offset_.cwiseAbs() - limit).maxCoeff() < bias_deviations * std::sqrt(variance);
  const float trust = square(max_misplacement_) / (square(max_misplacement_) + 3 * variance);
  misplacement_ =
      possible ? Vec3((trust * mean_offset_).cwiseMax(-limit).cwiseMin(limit)) : Vec3::Zero();
  bias_ = possible ? Vec3::Zero() : mean_offset_;
}

void ObjectFilter::update(const Episode& episode, const Pose& reading, const Pose& wrist) {
  const int seen = std::max(episode.start, episode.frame - pose_latency);
  const TrackFrame& then = episode.track()[seen];
  if (seen < episode.first_track().first_contact()) add_resting(reading, then);

  const Pose held = wrists_.front().inverse() *
                    Pose{reading.position - bias_, rotation(-mean_turn_) * reading.orientation};
  const Pose wanted = then.held();
  const Vec3 slip = held.position - wanted.position;
  const Vec3 twist = rotation_vector(held.orientation * wanted.orientation.conjugate());
  slip_ += new_share * (slip - slip_);
  twist_ += new_share * (twist - twist_);
  if (seen > episode.track().grasp()) {
    held_count_ = std::min(held_count_ + 1, longest_mean);
    mean_slip_ += (slip - mean_slip_) / (held_count_ + 2);
    mean_twist_ += (twist - mean_twist_) / (held_count_ + 2);
  }
  std::shift_left(wrists_.begin(), wrists_.end(), 1);
  wrists_.back() = wrist;
}

}  // namespace deft::tracking
