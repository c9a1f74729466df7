#include <fmt/format.h>

#include <deft/services/video.hpp>

#include "program.hpp"

namespace deft::video {
namespace {

/// It works beside the output, where there is room for the file.
class Writer : public VideoWriter {
 public:
  explicit Writer(const Context& context)
      : file_(context.file),
        scratch_(std::filesystem::absolute(file_).parent_path()),
        encoded_("encoded" + file_.extension().string()),
        ffmpeg_(prepare(context), scratch_) {}

  void write(const Image& frame) override {
    if (!ffmpeg_.write(frame.rgb))
      throw std::runtime_error("ffmpeg stopped while writing " + file_.string());
  }

  void finish() override {
    if (!ffmpeg_.wait()) throw std::runtime_error("ffmpeg could not write " + file_.string());
    write_file(file_,
               with_output_mark(read_file(scratch_.path() / encoded_), file_.extension().string()));
  }

 private:
  /// Writes the filters and captions, and returns the command.
  [[nodiscard]] std::string prepare(const Context& context) const {
    std::string filters = caption_filters(context);
    std::string encoding;
    if (file_.extension() == ".gif") {
      filters += ",split[a][b];[a]palettegen=max_colors=96[p];[b][p]paletteuse=dither=none";
    } else if (file_.extension() == ".png") {
      filters += fmt::format(",tile=3x{}:padding=4", (context.captions.size() + 2) / 3);
      encoding = "-frames:v 1 -update 1";
    } else {
      encoding = "-pix_fmt yuv420p -crf 20 -preset veryfast -movflags +faststart";
    }
    write_file(scratch_.path() / "filters", filters);
    return fmt::format(
        "ffmpeg -v error -f rawvideo -pix_fmt rgb24 -s {}x{} -r {} -i - -/filter_complex filters "
        "{} {}",
        context.width, context.height, context.frames_per_second, encoding, encoded_);
  }

  [[nodiscard]] std::string caption_filters(const Context& context) const {
    std::string filters = "null";
    const std::vector<std::string>& captions = context.captions;
    for (std::size_t first = 0, end = 0; first < captions.size(); first = end) {
      while (end < captions.size() && captions[end] == captions[first]) ++end;
      if (captions[first].empty()) continue;
      write_file(scratch_.path() / fmt::format("caption{}", first), captions[first]);
      filters += fmt::format(
          ",drawtext=textfile=caption{0}:expansion=none:enable='between(n,{0},{1})':fontcolor="
          "white:"
          "fontsize=h/20:x=h/30:y=h/30:box=1:boxcolor=black@0.4:boxborderw=4",
          first, end - 1);
    }
    return filters;
  }

  Path file_;
  Scratch scratch_;
  std::string encoded_;
  Program ffmpeg_;
};

}  // namespace
}  // namespace deft::video

DEFT_VIDEO_WRITER(ffmpeg, deft::video::Writer);
