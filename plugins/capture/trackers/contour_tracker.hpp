#pragma once

#include "silhouette.hpp"
#include "two_way_tracker.hpp"

namespace deft::trackers {

/// For an object of few colours, unlike those around it.
class ContourTracker : public TwoWayTracker {
 public:
  using TwoWayTracker::TwoWayTracker;

 protected:
  Pose start(const Picture& picture, const Pose& rough) override {
    return silhouette.start(picture, rough);
  }
  Estimate follow(const Picture& picture, const Course& course) override {
    return learnt(picture,
                  {silhouette.align(picture, course.predict(picture), course.frames_to(picture))});
  }
  Estimate search(const Picture& picture, const Pose& last) override {
    return {silhouette.search(picture, last)};
  }

  /// Keeps the colours up to date, as far as the estimate is sure.
  Estimate learnt(const Picture& picture, Estimate estimate) {
    if (const auto& [pose, confidence] = estimate.sighting; confidence > 0)
      silhouette.learn_colors(picture, pose, 0.2F * confidence);
    return estimate;
  }

  Silhouette silhouette{model};
};

}  // namespace deft::trackers
