#pragma once

#include <deque>

#include "evidence.hpp"

namespace deft::trackers {

struct Estimate {
  ObjectSighting sighting{{}, 0};
  std::vector<Vec3> anchors{};  ///< Points of the mesh that the picture was seen to show.
};

/// Where the object was last found, going either way in time.
struct Course {
  std::shared_ptr<const Picture> picture;
  Estimate estimate;
  Twist velocity = Twist::Zero();  ///< Damped.

  [[nodiscard]] const Pose& pose() const { return estimate.sighting.pose; }
  /// How many usual frames away another picture is; at least 1.
  [[nodiscard]] float frames_to(const Picture& next) const;
  [[nodiscard]] Pose predict(const Picture& next) const;
};

/// Follows an object from frame to frame, searches for it when it is lost, and from where it is
/// found again follows it backwards through the frames that were lost.
class TwoWayTracker : public ObjectTracker {
 public:
  explicit TwoWayTracker(const Context& context);

  ObjectSighting track(const VideoFrame& frame, const std::vector<HandSighting>& hands) final;
  bool review(std::span<ObjectSighting> sightings) final;

 protected:
  /// Returns a better pose.
  virtual Pose start(const Picture& picture, const Pose& rough) = 0;
  // These three give a confidence of 0 if they fail.
  virtual Estimate follow(const Picture& picture, const Course& course) = 0;
  virtual Estimate search(const Picture& picture, const Pose& last) = 0;
  /// In the second viewing, for a frame that was tracked in the first.
  virtual Estimate revisit(const Picture& /*picture*/, const ObjectSighting& earlier) {
    return {earlier};
  }
  /// After the first viewing. Returns whether a second would do better.
  virtual bool consolidate() { return false; }

  Model model;

 private:
  void advance(Course& course, std::shared_ptr<const Picture> picture, Estimate estimate);
  void retrace(std::size_t found);

  Pinhole camera_;
  Course course_;
  std::deque<std::shared_ptr<const Picture>> lost_;  // The latest frames, if they were lost.
  int lost_count_ = 0;
  std::vector<ObjectSighting> sightings_;
  std::size_t next_ = 0;
  bool second_viewing_ = false;
};

}  // namespace deft::trackers
