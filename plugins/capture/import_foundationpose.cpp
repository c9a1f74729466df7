// FoundationPose's poses, with a hand from WiLoR or HaMeR.
#include <fmt/format.h>

#include <map>

#include "inputs.hpp"

namespace deft::capture {
namespace {

class FoundationPose : public Importer {
 public:
  explicit FoundationPose(const Context& context)
      : rate_(context.options.number("fps", 30, {1, 1000})) {}

  [[nodiscard]] Capture read(const CaptureSources& sources) const override {
    if (sources.camera.empty() || sources.keypoints.empty())
      throw InputError("this format needs the --camera's intrinsics and the hand's --keypoints");
    const Path inner = sources.input / "ob_in_cam";
    const std::vector<Path> files =
        numbered_files(std::filesystem::exists(inner) ? inner : sources.input, ".txt");
    const Keypoints hands = read_keypoints(sources.keypoints);
    std::map<std::string, std::size_t> frame_named;
    for (std::size_t index = 0; index < hands.names.size(); ++index) {
      if (!hands.names[index].empty()) frame_named[hands.names[index]] = index;
    }
    if (frame_named.empty() && hands.frames.size() != files.size()) {
      throw InputError(
          fmt::format("it has {} poses, but {} has {} frames; give each frame its image's \"name\"",
                      files.size(), sources.keypoints.string(), hands.frames.size()));
    }
    Capture capture{.left = hands.left, .camera = read_camera(sources.camera, Pixel::Zero())};
    for (std::size_t index = 0; index < files.size(); ++index) {
      Capture::Frame& frame = capture.frames.emplace_back(Capture::Frame{
          static_cast<double>(index) / rate_, {}, ObjectSighting{read_pose_matrix(files[index])}});
      const auto named = frame_named.find(files[index].stem());
      if (frame_named.empty()) frame.hand = hands.frames[index];
      if (named != frame_named.end()) frame.hand = hands.frames[named->second];
    }
    return capture;
  }

 private:
  double rate_;
};

}  // namespace
}  // namespace deft::capture

DEFT_IMPORTER(foundationpose, deft::capture::FoundationPose);
