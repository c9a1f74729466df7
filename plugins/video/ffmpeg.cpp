// Calls ffmpeg as a program: the usual builds are GPL, so deft does not link it.
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deft/services/video.hpp>
#include <system_error>
#include <utility>

namespace deft {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_system_error(int code, const std::string& what) {
  throw std::system_error(code, std::generic_category(), what);
}

/// A folder beside the output, so that the finished file can be renamed into place.
class Scratch {
 public:
  explicit Scratch(const Path& output) {
    std::string name = (fs::absolute(output).parent_path() / ".deft-video-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr)
      throw_system_error(errno, "cannot write " + output.string());
    path_ = name;
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  [[nodiscard]] const Path& path() const { return path_; }

 private:
  Path path_;
};

/// ffmpeg runs inside the scratch folder and reads captions from files there, so no name or text of
/// the user's appears in its arguments.
class Ffmpeg : public VideoWriter {
 public:
  explicit Ffmpeg(const Context& context)
      : file_(context.file), scratch_(file_), encoded_("encoded" + file_.extension().string()) {
    std::string filters = caption_filters(context);
    std::vector<std::string> encoding;
    if (file_.extension() == ".gif") {
      filters += ",split[a][b];[a]palettegen=max_colors=96[p];[b][p]paletteuse=dither=none";
    } else if (file_.extension() == ".png") {
      filters += fmt::format(",tile=3x{}:padding=4", (context.captions.size() + 2) / 3);
      encoding = {"-frames:v", "1", "-update", "1"};
    } else {
      encoding = {"-pix_fmt", "yuv420p",  "-crf",      "20",
                  "-preset",  "veryfast", "-movflags", "+faststart"};
    }
    write_file(scratch_.path() / "filters", filters);
    std::vector<std::string> arguments = {"ffmpeg",
                                          "-v",
                                          "error",
                                          "-f",
                                          "rawvideo",
                                          "-pix_fmt",
                                          "rgb24",
                                          "-s",
                                          fmt::format("{}x{}", context.width, context.height),
                                          "-r",
                                          fmt::to_string(context.frames_per_second),
                                          "-i",
                                          "-",
                                          "-/filter_complex",
                                          "filters"};
    arguments.insert(arguments.end(), encoding.begin(), encoding.end());
    arguments.push_back(encoded_);
    start(arguments);
  }
  Ffmpeg(const Ffmpeg&) = delete;
  Ffmpeg& operator=(const Ffmpeg&) = delete;
  ~Ffmpeg() override { wait(); }

  void write(const Image& frame) override {
    for (std::span<const std::uint8_t> left = frame.rgb; !left.empty();) {
      const ssize_t sent = send(input_, left.data(), left.size(), MSG_NOSIGNAL);
      if (sent < 0) throw_system_error(errno, "ffmpeg stopped while writing " + file_.string());
      left = left.subspan(sent);
    }
  }

  void finish() override {
    if (!wait()) throw std::runtime_error("ffmpeg could not write " + file_.string());
    fs::rename(scratch_.path() / encoded_, file_);
  }

 private:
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

  void start(std::vector<std::string>& arguments) {
    std::vector<char*> pointers(arguments.size() + 1);
    std::ranges::transform(arguments, pointers.begin(),
                           [](std::string& argument) { return argument.data(); });
    // Unlike a pipe, a socket can report a dead reader without a signal.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
      throw_system_error(errno, "socketpair");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, scratch_.path().c_str());
    const int error =
        posix_spawnp(&process_, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
    if (error != 0) {
      close(ends[1]);
      throw_system_error(error,
                         "cannot start ffmpeg, which must be on PATH (`./run play` installs it)");
    }
    input_ = ends[1];
  }

  /// Whether ffmpeg ended well.
  bool wait() {
    if (input_ < 0) return false;
    close(std::exchange(input_, -1));
    int status = 0;
    return waitpid(process_, &status, 0) == process_ && status == 0;
  }

  Path file_;
  Scratch scratch_;
  std::string encoded_;
  pid_t process_ = 0;
  int input_ = -1;
};

}  // namespace
}  // namespace deft

DEFT_VIDEO_WRITER(ffmpeg, deft::Ffmpeg);
