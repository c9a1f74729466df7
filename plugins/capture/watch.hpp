#pragma once

#include "footage.hpp"
#include "request.hpp"

namespace deft::capture {

/// Runs the estimators over the video, once the options have proved sound.
class Watcher {
 public:
  explicit Watcher(const Request& request);

  /// `object` is null if there is none.
  [[nodiscard]] Footage watch(const CenteredObject* object, float metres_per_mesh_unit) const;

 private:
  [[nodiscard]] Pinhole camera_for(const Image& image) const;
  void review(ObjectTracker& tracker, std::vector<ObjectSighting> sightings,
              Footage& footage) const;

  const Request& request_;
  std::string estimator_, tracker_;
  float depth_unit_;
};

}  // namespace deft::capture
