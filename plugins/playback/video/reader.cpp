#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/services/video.hpp>
#include <optional>
#include <ranges>
#include <sstream>

#include "program.hpp"

namespace deft::video {
namespace {

namespace fs = std::filesystem;

/// A playlist could otherwise name other files, or addresses.
constexpr const char* only_video =
    "-v quiet -protocol_whitelist file -format_whitelist "
    "mov,matroska,avi,mpegts,mpeg,flv,ogg,asf,gif";

/// The size in a PPM or PGM header; zero at the end of the stream.
std::array<int, 2> read_size(const Program& ffmpeg) {
  std::array size{0, 0};
  if (ffmpeg.read_line().empty()) return size;
  std::istringstream(ffmpeg.read_line()) >> size[0] >> size[1];
  return ffmpeg.read_line().empty() ? std::array{0, 0} : size;
}

/// From the packets, which needs no decoding. Those flagged D are cut by the file's edit list.
std::vector<double> read_times(const Scratch& folder) {
  const Program ffprobe(fmt::format("ffprobe {} -select_streams V:0 -show_entries "
                                    "packet=pts_time,dts_time,flags -of csv=p=0 input",
                                    only_video),
                        folder);
  std::vector<double> times;
  for (std::string line = ffprobe.read_line(); !line.empty(); line = ffprobe.read_line()) {
    double seconds = 0;
    std::istringstream cells(line.starts_with("N/A,") ? line.substr(4) : line);
    if (cells >> seconds && !line.contains('D')) times.push_back(seconds);
  }
  std::ranges::sort(times);
  for (double& seconds : times | std::views::reverse) seconds -= times.front();
  return times;
}

/// What a player does to the stored picture: square pixels, whole frames, and HDR brought into
/// range.
std::string display_filters(const Scratch& folder) {
  const Program ffprobe(fmt::format("ffprobe {} -select_streams V:0 -show_entries "
                                    "stream=color_transfer -of csv=p=0 input",
                                    only_video),
                        folder);
  const std::string transfer = ffprobe.read_line();
  const bool hdr = transfer.starts_with("smpte2084") || transfer.starts_with("arib-std-b67");
  return fmt::format("bwdif=mode=send_frame:deint=interlaced,scale=round(iw*sar):ih{},setsar=1",
                     hdr ? ":out_transfer=bt709:out_primaries=bt709:intent=perceptual" : "");
}

class Reader : public VideoReader {
 public:
  explicit Reader(const Context& context) : context_(context), scratch_(fs::temp_directory_path()) {
    if (!fs::is_regular_file(context.file)) fail("no such file");
    fs::create_symlink(fs::absolute(context.file), scratch_.path() / "input");
    times_ = read_times(scratch_);
    if (times_.empty()) fail("not a video that ffmpeg can read, such as .mp4, .mov, .mkv or .avi");
    // ffmpeg applies the rotation flag, and passthrough keeps it from repeating or dropping frames.
    colors_.emplace(
        fmt::format("ffmpeg -nostdin {} -i input -map 0:V:0 -fps_mode passthrough -vf {} -f "
                    "image2pipe -c:v ppm -pix_fmt rgb24 -",
                    only_video, display_filters(scratch_)),
        scratch_);
    if (context.depth_folder.empty()) return;
    const std::vector<Path> files = numbered_files(context.depth_folder, ".png");
    if (files.size() != times_.size())
      fail(fmt::format("it has {} frames, but {} has {} images", times_.size(),
                       context.depth_folder.string(), files.size()));
    for (const auto [index, file] : std::views::enumerate(files))
      fs::create_symlink(fs::absolute(file), scratch_.path() / fmt::format("{}.png", index));
    if (Program("ffprobe -v quiet -show_entries stream=pix_fmt -of csv=p=0 0.png", scratch_)
            .read_line() != "gray16be")
      throw InputError(files[0].string() + ": a depth image must be 16-bit grey");
    depths_.emplace("ffmpeg -nostdin -v quiet -f image2 -i %d.png -f image2pipe -c:v pgm -",
                    scratch_);
  }

  [[nodiscard]] const std::vector<double>& times() const override { return times_; }

  bool read(VideoFrame& frame) override {
    if (next_ == std::ssize(times_) || !colors_) return false;
    const auto [width, height] = read_size(*colors_);
    const std::size_t pixels = static_cast<std::size_t>(width) * height;
    frame.image.rgb.resize(3 * pixels);
    if (pixels == 0 || !colors_->read(frame.image.rgb))
      fail(fmt::format("it is damaged: only {} of its {} frames can be decoded", next_,
                       times_.size()));
    frame.image.width = width;
    frame.image.height = height;
    frame.seconds = times_[next_];
    frame.number = next_++;
    if (!depths_) return true;

    bytes_.resize(2 * pixels);
    if (read_size(*depths_) != std::array{width, height} || !depths_->read(bytes_))
      fail(fmt::format("depth image {} is damaged, or not {} x {} like the video", next_, width,
                       height));
    frame.depth.resize(pixels);
    for (std::size_t at = 0; at < pixels; ++at)
      frame.depth[at] =
          context_.depth_unit * static_cast<float>(256 * bytes_[2 * at] + bytes_[2 * at + 1]);
    return true;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(context_.file.string() + ": " + cause);
  }

  Context context_;
  Scratch scratch_;
  std::vector<double> times_;
  std::optional<Program> colors_, depths_;
  std::vector<std::uint8_t> bytes_;
  int next_ = 0;
};

}  // namespace
}  // namespace deft::video

DEFT_VIDEO_READER(ffmpeg, deft::video::Reader);
