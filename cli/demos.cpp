// reconstruct, pose and import.
#include <deft/services/capture.hpp>

#include "common.hpp"

namespace deft::cli {
namespace {

struct CaptureArguments {
  CaptureSettings settings;
  std::string format;

  void add_mesh(CLI::App& command) {
    command.add_option("--mesh", settings.sources.mesh, "The object's OBJ, STL, PLY or GLB")
        ->type_name("FILE");
  }

  void add_options(CLI::App& command) {
    CaptureSources& sources = settings.sources;
    add_mesh(command);
    command
        .add_option("--camera", sources.camera, "The intrinsics: JSON, or a 3 x 3 matrix as text")
        ->type_name("FILE");
    command.add_option("--keypoints", sources.keypoints, "The hand, from an estimator of your own")
        ->type_name("FILE");
    command.add_option("--out", settings.out, "A new folder")->type_name("DEMO")->required();
  }

  std::shared_ptr<DemoMaker> maker(const Invocation& call) {
    settings.settings = call.common.settings;
    settings.progress = call.progress;
    return call.catalog.make<DemoMaker>("refining");
  }
};

void add_pose(CLI::App& app) {
  const auto given = std::make_shared<CaptureArguments>();
  CLI::App& command =
      add_command(app, "pose", "Write a page on which to click a video's first pose",
                  [given](const Invocation& call) {
                    return given->maker(call)->write_pose_page(given->settings);
                  });
  command.add_option("video", given->settings.sources.input)->required();
  given->add_mesh(command);
  command.add_option("--out", given->settings.out, "The page")->type_name("FILE.html")->required();
}

}  // namespace

void add_reconstruct(CLI::App& app) {
  const auto given = std::make_shared<CaptureArguments>();
  CLI::App& command = add_command(
      app, "reconstruct", "Turn a video of a hand into a demo",
      [given](const Invocation& call) { return given->maker(call)->reconstruct(given->settings); });
  CaptureSources& sources = given->settings.sources;
  command.add_option("video", sources.input, "From a camera that stands still")->required();
  given->add_options(command);
  command.add_option("--first-pose", sources.first_pose, "Where the object is in the first frame")
      ->type_name("FILE");
  command.add_option("--depth", sources.depth, "A 16-bit .png for each frame")->type_name("DIR");
  command.add_flag("--split", given->settings.split, "A demo for each handling, from rest to rest");
  add_pose(app);
}

void add_import(CLI::App& app) {
  const auto given = std::make_shared<CaptureArguments>();
  CLI::App& command =
      add_command(app, "import", "Turn a data set's sequence or raw estimates into a demo",
                  [given](const Invocation& call) {
                    return given->maker(call)->import_demo(given->format, given->settings);
                  });
  command
      .add_option("format", given->format, "dexycb, hot3d, foundationpose, or demo for a noisy one")
      ->required();
  command.add_option("path", given->settings.sources.input, "The sequence's folder")->required();
  given->add_options(command);
}

}  // namespace deft::cli
