// A demo.json of raw estimates.
#include "inputs.hpp"

namespace deft::capture {
namespace {

class DemoImporter : public Importer {
 public:
  explicit DemoImporter(const Context& context) : catalog_(context.catalog) {}

  [[nodiscard]] Capture read(const CaptureSources& sources) const override {
    const std::vector<Path> files = find_demos(catalog_, sources.input.string());
    if (files.size() > 1) throw InputError("it holds several demos; name one of them");
    RawDemo raw = about(files[0], [&] { return read_raw_demo(files[0]); });
    Json& keys = raw.description;
    const bool with_object = names_object(keys);
    if (keys.value("mesh", Json()).is_string())
      keys["mesh"] =
          std::filesystem::absolute(files[0].parent_path() / keys["mesh"].get<std::string>())
              .string();
    Capture capture{.left = raw.left, .up = Vec3::UnitZ(), .description = keys};
    for (const RawDemo::Sample& sample : raw.samples) {
      const double seconds = sample.seconds;
      const std::optional<DemoFrame> frame = sample.frame;
      // A missing frame's time is only a guess if the others give their own.
      const bool in_order = capture.frames.empty() || seconds > capture.frames.back().seconds;
      if (!in_order && !frame) continue;
      while (!capture.frames.empty() && capture.frames.back().seconds >= seconds)
        capture.frames.pop_back();
      Capture::Frame& own = capture.frames.emplace_back(Capture::Frame{seconds});
      if (!frame) continue;
      own.hand = {.points = frame->hand};
      if (with_object) own.object = {frame->object};
    }
    return capture;
  }

 private:
  const Catalog& catalog_;
};

}  // namespace
}  // namespace deft::capture

DEFT_IMPORTER(demo, deft::capture::DemoImporter);
