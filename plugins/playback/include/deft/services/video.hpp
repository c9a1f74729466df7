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

struct VideoFrame {
  int number = 0;            ///< Among all the file's frames, from 0.
  double seconds = 0;        ///< From the first.
  Image image;               ///< Upright, as a player shows it.
  std::vector<float> depth;  ///< For each pixel, m, and zero where unknown; or empty.
};

class VideoReader {
 public:
  struct Context {
    Path file;
    Path depth_folder{};        ///< Of 16-bit .png images, one for each frame.
    float depth_unit = 0.001F;  ///< m
  };
  static constexpr std::string_view kind = "decoder";

  virtual ~VideoReader() = default;
  /// The time of each frame.
  [[nodiscard]] virtual const std::vector<double>& times() const = 0;
  /// Returns false after the last frame. Throws InputError if the file is damaged.
  virtual bool read(VideoFrame& frame) = 0;
};

}  // namespace deft

#define DEFT_VIDEO_WRITER(name, Class) DEFT_EXPORT(video, VideoWriter, name, Class)
#define DEFT_VIDEO_READER(name, Class) DEFT_EXPORT(decoder, VideoReader, name, Class)
