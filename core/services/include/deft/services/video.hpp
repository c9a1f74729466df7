#pragma once

#include <deft/files.hpp>
#include <deft/services/renderer.hpp>
#include <string>
#include <vector>

namespace deft {

/// Encodes frames as a .mp4, a .gif, or a .png that shows them side by side, three to a row.
class VideoWriter {
 public:
  struct Context {
    Path file;
    int width = 0;
    int height = 0;
    double frames_per_second = 30;
    std::vector<std::string> captions;  ///< One per frame.
  };
  static constexpr std::string_view kind = "video";

  virtual ~VideoWriter() = default;
  virtual void write(const Image& frame) = 0;
  /// The file appears only now, and whole.
  virtual void finish() = 0;
};

}  // namespace deft

#define DEFT_VIDEO_WRITER(name, Class) DEFT_EXPORT(video, VideoWriter, name, Class)
