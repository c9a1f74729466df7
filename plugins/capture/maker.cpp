// From a video or a data set to a demo.
#include "demo_builder.hpp"
#include "inputs.hpp"
#include "pose_page.hpp"
#include "reconstruction.hpp"

namespace deft::capture {
namespace {

Json import_capture(const Request& request, Capture capture) {
  const Stopwatch clock;
  const double length = capture.frames.empty() ? 0 : capture.frames.back().seconds;
  std::erase_if(capture.frames, [&](const Capture::Frame& frame) {
    return frame.seconds < request.from || frame.seconds > request.to;
  });
  if (capture.frames.empty() ||
      capture.frames.back().seconds - capture.frames.front().seconds > max_demo_seconds)
    refuse_length(length);
  const DemoBuilder builder(request, capture.description);
  for (Capture::Frame& frame : capture.frames) {
    if (!frame.object) continue;
    if (builder.model() == nullptr) throw InputError("give the object's --mesh");
    frame.object->pose = frame.object->pose * Pose{builder.model()->center};
  }
  request.settings.progress.update("refining", 0);
  if (request.up) capture.up = request.up;
  const Motion motion = builder.refine(capture);
  const Grounding grounding{.up = capture.up,
                            .starts_in_hand = builder.starts_in_hand().value_or(false)};
  try {
    Json report = builder.write(capture, motion, grounding, request.settings.out);
    report["seconds"] = clock.seconds();
    return report;
  } catch (const InputError& error) {
    throw InputError(std::string(error.what()) + "; --set from=S --set to=S takes a part");
  }
}

class Maker : public DemoMaker {
 public:
  explicit Maker(const Context& context) : catalog_(context.catalog) {}

  [[nodiscard]] Json reconstruct(const CaptureSettings& settings) const override {
    check_new_folder(settings.out);
    return capture::reconstruct({catalog_, settings});
  }

  [[nodiscard]] Json import_demo(const std::string& format,
                                 const CaptureSettings& settings) const override {
    if (format == "dexycb" && !catalog_.has(Importer::kind, format))
      throw InputError("this deft was built without yaml-cpp and libzip; `./run import` adds them");
    check_new_folder(settings.out);
    const Request request(catalog_, settings);
    const auto importer = catalog_.make<Importer>(format, {catalog_, request.options});
    request.options.reject_unknown();
    return about(settings.sources.input,
                 [&] { return import_capture(request, importer->read(settings.sources)); });
  }

  [[nodiscard]] Json write_pose_page(const CaptureSettings& settings) const override {
    return capture::write_pose_page({catalog_, settings});
  }

 private:
  const Catalog& catalog_;
};

}  // namespace
}  // namespace deft::capture

DEFT_DEMO_MAKER(refining, deft::capture::Maker);
