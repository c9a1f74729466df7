#include "two_way_tracker.hpp"

#include <ranges>

namespace deft::trackers {
namespace {

/// A search takes several frames' time, and going backwards fills in those between.
constexpr int frames_between_searches = 5;
constexpr std::size_t most_lost_bytes = std::size_t{96} << 20U;
/// Past this, a velocity says nothing.
constexpr float longest_prediction = 0.15F;  // s

float seconds_between(const Picture& from, const Picture& to) {
  return static_cast<float>(to.frame().seconds - from.frame().seconds);
}

}  // namespace

float Course::frames_to(const Picture& next) const {
  return std::clamp(std::abs(seconds_between(*picture, next)) * demo_rate, 1.F,
                    longest_prediction * demo_rate);
}

Pose Course::predict(const Picture& next) const {
  const float elapsed = seconds_between(*picture, next);
  return std::abs(elapsed) > longest_prediction ? pose() : moved(pose(), elapsed * velocity);
}

TwoWayTracker::TwoWayTracker(const Context& context)
    : model(context.mesh), camera_(context.camera), course_{{}, {{context.first_pose}}} {}

void TwoWayTracker::advance(Course& course, std::shared_ptr<const Picture> picture,
                            Estimate estimate) {
  const float elapsed = seconds_between(*course.picture, *picture);
  const Twist change = twist_between(course.pose(), estimate.sighting.pose);
  const bool steady = elapsed != 0 && std::abs(elapsed) <= longest_prediction;
  const Twist damping(0.8F, 0.8F, 0.8F, 0.7F, 0.7F, 0.7F);
  course = {std::move(picture), std::move(estimate),
            steady ? Twist(damping.cwiseProduct(change) / elapsed) : Twist::Zero()};
}

ObjectSighting TwoWayTracker::track(const VideoFrame& frame,
                                    const std::vector<HandSighting>& hands) {
  const auto picture = std::make_shared<const Picture>(frame, camera_, hands);
  const std::size_t index = next_++;
  if (index == sightings_.size()) sightings_.push_back({course_.pose(), 0});
  if (index == 0) {
    course_ = {picture, {{second_viewing_ ? sightings_[0].pose : start(*picture, course_.pose())}}};
  }
  Estimate found;
  if (sightings_[index].confidence > 0) found = revisit(*picture, sightings_[index]);
  if (found.sighting.confidence == 0) found = follow(*picture, course_);
  if (found.sighting.confidence == 0 && lost_count_ % frames_between_searches == 0)
    found = search(*picture, course_.pose());
  if (found.sighting.confidence == 0) {
    ++lost_count_;
    lost_.push_back(picture);
    if (lost_.size() * (frame.image.rgb.size() + sizeof(float) * frame.depth.size()) >
        most_lost_bytes)
      lost_.pop_front();
    return sightings_[index] = {course_.pose(), 0};
  }
  sightings_[index] = found.sighting;
  advance(course_, picture, std::move(found));
  if (lost_count_ > 0) retrace(index);
  return sightings_[index];
}

void TwoWayTracker::retrace(std::size_t found) {
  constexpr int patience = 10;  // Frames.
  course_.velocity.setZero();
  Course back = course_;
  int failures = 0;
  for (const auto& picture : lost_ | std::views::reverse) {
    Estimate estimate = follow(*picture, back);
    --found;
    failures = estimate.sighting.confidence > 0 ? 0 : failures + 1;
    if (failures > patience) break;
    if (failures > 0) continue;
    sightings_[found] = estimate.sighting;
    advance(back, picture, std::move(estimate));
  }
  lost_.clear();
  lost_count_ = 0;
}

bool TwoWayTracker::review(std::span<ObjectSighting> sightings) {
  std::ranges::copy(sightings_ | std::views::take(sightings.size()), sightings.begin());
  next_ = 0;
  lost_.clear();
  lost_count_ = 0;
  return !std::exchange(second_viewing_, true) && consolidate();
}

}  // namespace deft::trackers
