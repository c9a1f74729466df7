#pragma once

#include "request.hpp"

namespace deft::capture {

/// A video's raw estimates. The object's poses are those of the centred object.
struct Footage {
  Capture capture;
  std::vector<int> numbers;  ///< Of each of the capture's frames, among the video's.
};

/// Runs the estimators over the video, once the options have proved sound.
class Watcher {
 public:
  explicit Watcher(const Request& request);

  /// `object` is null if there is none.
  [[nodiscard]] Footage watch(const CenteredObject* object, float metres_per_mesh_unit) const;

 private:
  using Sightings = std::vector<std::vector<HandSighting>>;

  [[nodiscard]] Pinhole camera_for(const Image& image) const;
  void choose_hand(const Sightings& sightings, Capture& capture) const;

  const Request& request_;
  std::string side_, estimator_, tracker_;
  float depth_unit_;
};

}  // namespace deft::capture
