// From a video or a data set to a demo: gather, refine, level, write, and read back.
#include <fmt/format.h>

#include <deft/services/entry.hpp>

#include "demo_folder.hpp"
#include "inputs.hpp"
#include "level.hpp"
#include "overlay.hpp"

namespace deft::capture {
namespace {

/// The steps that follow the raw estimates.
class Making {
 public:
  Making(const Request& request, Json description)
      : request_(request), description_(std::move(description)) {
    request.describe(description_);
    const Entry root(description_, "");
    if (names_object(description_)) {
      request.settings.progress.update("preparing the mesh", 0);
      model_ = load_object(request.catalog, description_, {});
    }
    in_hand_ = root.has("starts_in_hand") && root["starts_in_hand"].flag();
  }

  [[nodiscard]] const CenteredObject* model() const { return model_ ? &*model_ : nullptr; }
  [[nodiscard]] const Object* object() const { return model_ ? &model_->object : nullptr; }
  [[nodiscard]] float metres_per_mesh_unit() const {
    return deft::metres_per_mesh_unit(description_);
  }

  /// Makes the folder, once there is something to put in it.
  [[nodiscard]] Motion refine_and_begin(const Capture& capture) const {
    request_.settings.progress.update("refining", 0);
    Motion motion = refine(capture, object(), request_.palm_length);
    if (std::ranges::count(motion.frames, Motion::Basis::seen, &Motion::Frame::basis) == 0)
      throw InputError("no frame's estimates fit one hand moving smoothly");
    make_folder(request_.settings.out);
    return motion;
  }

  /// The demo's frame is kept if it has z up already.
  Json finish(const Capture& capture, Motion motion) {
    const Path& out = request_.settings.out;
    const auto first = std::ranges::find(motion.frames, Motion::Basis::seen, &Motion::Frame::basis);
    const bool stands = object() != nullptr && !in_hand_;
    // A camera is seldom rolled, and mostly looks somewhat down.
    const Vec3 guess =
        stands ? rotation(Vec3::UnitX(), radians(30)) * -Vec3::UnitY() : Vec3(-Vec3::UnitY());
    Vec3 up = request_.up.value_or(capture.up.value_or(guess));
    if (stands && !request_.up && !capture.up)
      up = resting_up(*object(), first->object.orientation, guess);
    if (up != Vec3::UnitZ()) {
      if (description_.contains("fixtures"))
        throw InputError("a demo with fixtures cannot be given another \"up\"");
      const Pose former_world = level(motion, up, object());
      if (capture.camera)
        description_["camera"] = {{"position", list_of(former_world.position)},
                                  {"quaternion_wxyz", list_of(former_world.orientation)}};
      description_.erase("table_z");
    }
    Json report = {{"out", out.string()}, {"handedness", capture.left ? "left" : "right"}};
    report.update(report_on(motion));
    report["up"] = list_of(up);
    if (stands)
      report["hand_raised_m"] =
          lift_out_of_table(motion, lowest_point(*object(), first->object), !capture.camera);
    write_demo(out, description_, capture.left, motion,
               model_ ? std::optional(model_->center) : std::nullopt);
    if (report["lost_frames"] > 0)
      request_.settings.progress.note("tracking was lost during these seconds: " +
                                      report["lost_s"].dump());
    try {
      load_demos(request_.catalog, {out / "demo.json"});
    } catch (const InputError& error) {
      throw InputError(fmt::format(
          "the result is kept, but is not a usable demo; --set from=S --set to=S takes a part. {}",
          error.what()));
    }
    report["seconds"] = clock_.seconds();
    return report;
  }

 private:
  const Request& request_;
  Json description_;
  std::optional<CenteredObject> model_;
  bool in_hand_ = false;
  Stopwatch clock_;
};

class Maker : public DemoMaker {
 public:
  explicit Maker(const Context& context) : catalog_(context.catalog) {}

  [[nodiscard]] Json reconstruct(const DemoMakingSettings& settings) const override {
    const Request request(catalog_, settings);
    const Watcher watcher(request);
    request.options.reject_unknown();
    return about(settings.sources.input, [&] {
      Making making(request, Json::object());
      const Stopwatch clock;
      const Footage footage = watcher.watch(making.model(), making.metres_per_mesh_unit());
      const Motion motion = making.refine_and_begin(footage.capture);
      write_file(settings.out / "keypoints.json",
                 keypoints_of(footage.capture, footage.numbers).dump());
      write_overlay(request, footage, motion, making.object(), settings.out / "overlay.mp4");
      Json report = making.finish(footage.capture, motion);
      report["frames_per_s"] = static_cast<double>(motion.frames.size()) / clock.seconds();
      return report;
    });
  }

  [[nodiscard]] Json import_demo(const std::string& format,
                                 const DemoMakingSettings& settings) const override {
    if (format == "dexycb" && !catalog_.has(Importer::kind, format))
      throw InputError("this deft was built without yaml-cpp and libzip; `./run import` adds them");
    const Request request(catalog_, settings);
    const auto importer = catalog_.make<Importer>(format, {catalog_, request.options});
    request.options.reject_unknown();
    return about(settings.sources.input, [&] {
      Capture capture = importer->read(settings.sources);
      const double length = capture.frames.empty() ? 0 : capture.frames.back().seconds;
      std::erase_if(capture.frames, [&](const Capture::Frame& frame) {
        return frame.seconds < request.from || frame.seconds > request.to;
      });
      if (capture.frames.empty() ||
          capture.frames.back().seconds - capture.frames.front().seconds > max_demo_seconds)
        refuse_length(length);
      Making making(request, capture.description);
      for (Capture::Frame& frame : capture.frames) {
        if (!frame.object) continue;
        if (making.model() == nullptr) throw InputError("give the object's --mesh");
        frame.object->pose = frame.object->pose * Pose{making.model()->center};
      }
      return making.finish(capture, making.refine_and_begin(capture));
    });
  }

 private:
  const Catalog& catalog_;
};

}  // namespace
}  // namespace deft::capture

DEFT_DEMO_MAKER(refining, deft::capture::Maker);
