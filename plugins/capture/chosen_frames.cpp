#include "chosen_frames.hpp"

namespace deft::capture {

ChosenFrames::ChosenFrames(const Request& request, std::optional<float> depth_unit)
    : video_(request.catalog.make<VideoReader>(
          "ffmpeg",
          {request.settings.sources.input, depth_unit ? request.settings.sources.depth : Path(),
           depth_unit.value_or(0)})),
      from_(request.from),
      end_(std::min(video_seconds(), request.to)) {
  if (end_ <= from_) refuse_length(video_seconds());
}

bool ChosenFrames::read(VideoFrame& frame) {
  while (video_->read(frame) && frame.seconds <= end_) {
    if (frame.seconds < from_ || frame.seconds < last_ + least_interval) continue;
    last_ = frame.seconds;
    return true;
  }
  return false;
}

}  // namespace deft::capture
