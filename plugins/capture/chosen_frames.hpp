#pragma once

#include "request.hpp"

namespace deft::capture {

/// The frames of the part of a video that is asked for, thinned to about a demo's rate.
class ChosenFrames {
 public:
  /// Depth images are read if `depth_unit`, m, is given.
  explicit ChosenFrames(const Request& request, std::optional<float> depth_unit = {});

  /// Returns false after the last.
  bool read(VideoFrame& frame);

  /// Of the whole video.
  [[nodiscard]] int frame_count() const { return static_cast<int>(video_->times().size()); }
  [[nodiscard]] double video_seconds() const { return video_->times().back(); }
  [[nodiscard]] double seconds() const { return end_ - from_; }
  [[nodiscard]] double share_read() const { return (last_ - from_) / seconds(); }

 private:
  std::shared_ptr<VideoReader> video_;
  double from_, end_;
  double last_ = -1;
};

}  // namespace deft::capture
