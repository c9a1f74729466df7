#include "demo_builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deft/error.hpp>
#include <deft/services/entry.hpp>

#include "demo_folder.hpp"
#include "level.hpp"
#include "losses.hpp"

namespace deft::capture {
namespace {

bool is_kept(const Motion::Frame& frame) { return frame.basis != Motion::Basis::lost; }

/// For a motion that shows no table: one that is out of its way.
float table_below(const Motion& motion, const Object& object) {
  constexpr float clearance = 0.05F;  // m
  float lowest = unlimited;
  for (const Motion::Frame& frame : motion.frames) {
    if (!is_kept(frame)) continue;
    lowest = std::min(lowest, lowest_point(object, frame.object));
    for (const Vec3& point : frame.hand) lowest = std::min(lowest, point.z());
  }
  return lowest - clearance;
}

void require_above(const Motion& motion, const Object& object, float table_z) {
  constexpr float most_dip = 0.04F;  // m; as in any demo.
  std::vector<double> times;
  float deepest = 0;
  for (const Motion::Frame& frame : motion.frames) {
    const float depth = table_z - lowest_point(object, frame.object);
    if (!is_kept(frame) || depth < most_dip) continue;
    times.push_back(frame.seconds);
    deepest = std::max(deepest, depth);
  }
  if (times.empty()) return;
  throw InputError(fmt::format(
      "from {:.1f} to {:.1f} s the object is up to {:.0f} mm below where it rests: either its "
      "track is wrong there, or it goes off the table",
      times.front(), times.back(), 1000 * deepest));
}

}  // namespace

DemoBuilder::DemoBuilder(const Request& request, Json description)
    : request_(request), description_(std::move(description)) {
  request.describe(description_);
  const Entry root(description_, "");
  if (names_object(description_)) {
    request.settings.progress.update("preparing the mesh", 0);
    model_ = load_object(request.catalog, description_, {});
  }
  if (root.has("starts_in_hand")) starts_in_hand_ = root["starts_in_hand"].flag();
}

float DemoBuilder::metres_per_mesh_unit() const { return deft::metres_per_mesh_unit(description_); }

Motion DemoBuilder::refine(const Capture& capture) const {
  Motion motion = capture::refine(capture, object(), request_.palm_length);
  if (!std::ranges::contains(motion.frames, Motion::Basis::seen, &Motion::Frame::basis))
    throw InputError("no frame's estimates fit one hand moving smoothly");
  return motion;
}

Json DemoBuilder::write(const Capture& capture, Motion motion, const Grounding& grounding,
                        const Path& out) const {
  const std::vector<Loss> losses = find_losses(capture, motion);
  const std::vector<std::string> breaks = keep_unbroken(capture, motion);
  const auto first = std::ranges::find_if(motion.frames, is_kept);
  const bool stands = object() != nullptr && !grounding.starts_in_hand;
  const Vec3 up = grounding.up ? *grounding.up
                  : stands ? resting_ups(*object(), first->object.orientation, usual_up()).front()
                           : Vec3(-Vec3::UnitY());
  Json description = description_;
  if (grounding.starts_in_hand) description["starts_in_hand"] = true;
  if (up != Vec3::UnitZ()) {
    if (description.contains("fixtures"))
      throw InputError("a demo with fixtures cannot be given another \"up\"");
    const Pose former_world = level(motion, up, object());
    if (capture.camera)
      description["camera"] = {{"position", list_of(former_world.position)},
                               {"quaternion_wxyz", list_of(former_world.orientation)}};
    description.erase("table_z");
    if (object() != nullptr && !stands)
      description["table_z"] = grounding.table_level
                                   ? *grounding.table_level + former_world.position.z()
                                   : table_below(motion, *object());
  }
  Json report = {{"out", out.string()}, {"handedness", capture.left ? "left" : "right"}};
  report.update(report_on(motion));
  report["up"] = list_of(up);
  if (stands || grounding.table_level) {
    const float table_z =
        stands ? lowest_point(*object(), first->object) : description.value("table_z", 0.F);
    report["hand_raised_m"] = lift_out_of_table(motion, table_z, !capture.camera);
    if (breaks.empty()) require_above(motion, *object(), table_z);
  }
  make_folder(out);
  write_demo(out, description, capture.left, motion,
             model_ ? std::optional(model_->center) : std::nullopt);
  if (!breaks.empty()) {
    throw InputError(fmt::format("{}, and at most {} s is bridged (lost_s: {})",
                                 fmt::join(breaks, ", "), max_demo_gap, report["lost_s"].dump()));
  }
  for (const Loss& loss : losses)
    request_.settings.progress.note(loss.cause + ", so the demo is cut there");
  try {
    load_demos(request_.catalog, {out / "demo.json"});
  } catch (const InputError& error) {
    throw InputError(fmt::format("the result, which starts at {:.1f} s, is not a usable demo: {}",
                                 first->seconds, error.what()));
  }
  return report;
}

}  // namespace deft::capture
