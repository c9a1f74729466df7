#pragma once

#include <deft/services/capture.hpp>

namespace deft::capture {

/// A video's raw estimates, in the camera's frame. The poses are those of the centred object.
struct Footage {
  struct Frame {
    int number = 0;  ///< Among the video's.
    double seconds = 0;
    std::vector<HandSighting> hands{};
    std::optional<ObjectSighting> object{};
  };

  Pinhole camera;
  std::vector<Frame> frames;

  [[nodiscard]] int size() const { return static_cast<int>(frames.size()); }
  /// The frame that is `seconds` on from another, or the last before that.
  [[nodiscard]] int after(int frame, double seconds) const {
    const auto later = std::ranges::upper_bound(frames, frames[frame].seconds + seconds + 1e-3, {},
                                                &Frame::seconds);
    return std::max(0, static_cast<int>(later - frames.begin()) - 1);
  }
};

/// Frames of a footage, both ends included.
struct Span {
  int first = 0;
  int last = 0;

  [[nodiscard]] bool contains(int frame) const { return frame >= first && frame <= last; }
  [[nodiscard]] double seconds(const Footage& footage) const {
    return footage.frames[last].seconds - footage.frames[first].seconds;
  }
};

}  // namespace deft::capture
