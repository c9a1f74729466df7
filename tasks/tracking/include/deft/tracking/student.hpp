#pragma once

#include <deft/services/point_cloud.hpp>
#include <deft/student.hpp>
#include <deft/tracking/control_scheme.hpp>
#include <optional>

namespace deft::tracking {

/// What a student senses and sees. It reads the robot's state, the reference, touch and the depth
/// camera, and nothing else of the object. docs/student.md lists the options.
class Student {
 public:
  /// Whether its view needs tracks with keypoints.
  static bool needs_keypoints(const Options& options);

  /// One that is `deployed` has no simulated camera, and gets its readings through `take`. Throws
  /// InputError if the camera would not see the object.
  Student(const Env::Context& context, const Clip& clip, bool deployed);

  [[nodiscard]] bool feels_direction() const { return touch_ == Touch::vector; }

  /// `first` starts an episode.
  void simulate(const HandStep& now, bool first, Random& random);
  /// As Deployable::sense.
  bool take(const State& state, const Readings& readings);
  void observe(const HandStep& now, const ControlScheme& scheme, Recorder& out) const;

 private:
  enum class Vision : unsigned char { cloud, image, none };
  enum class Touch : unsigned char { scalar, binary, vector, none };

  void encode_touch();
  void observe_cloud(const HandStep& now, Recorder& out) const;
  void observe_image(const HandStep& now, Recorder& out) const;

  bool paper_view_;
  Vision vision_;
  Touch touch_;
  std::shared_ptr<const CloudBuilder> builder_;
  std::optional<MountedSensor> camera_;
  MountedSensor::Handle output_;

  Values forces_;                // Each pad's reading, N; then as the student is shown it.
  Eigen::Matrix3Xf directions_;  // In each pad's frame.
  Values shown_touch_;
  Values sight_;  // The cloud or the image.
};

}  // namespace deft::tracking
