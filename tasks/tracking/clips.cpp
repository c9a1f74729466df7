#include "clips.hpp"

#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/solid.hpp>
#include <deft/threads.hpp>
#include <mutex>

namespace deft::tracking {
namespace {

constexpr std::size_t max_demos = 1024;
constexpr float max_center_offset = 0.02F;  // m; Dex-X's.
/// Augmented frames kept for all demos together, and the fewest and most copies of one demo.
constexpr int frame_budget = 40'000;
constexpr int fewest_tracks = 8;
constexpr int most_tracks = 128;

std::optional<Vec3> find_symmetry(const Object& object) {
  constexpr float tolerance = 0.004F;  // m
  constexpr std::size_t samples = 400;
  const std::vector<Vec3> points = surface_of(object).vertices;
  const Pose principal = object.inertia.principal().frame;
  for (int index = 0; index < 3; ++index) {
    const Vec3 axis = principal.orientation * Vec3::Unit(index);
    bool same = true;
    for (std::size_t k = 0; k < points.size() && same; k += 1 + points.size() / samples) {
      const Vec3 turned = principal.position +
                          rotation(axis, static_cast<float>(k)) * (points[k] - principal.position);
      same = distance(object, turned).distance < tolerance;
    }
    if (same) return axis;
  }
  return std::nullopt;
}

/// Along each principal axis, a third of the way to the object's nearer end.
Mat3 center_spread(const Object& object) {
  const Pose principal = object.inertia.principal().frame;
  Mat3 spread;
  for (int index = 0; index < 3; ++index) {
    const Vec3 axis = principal.orientation * Vec3::Unit(index);
    const float along = axis.dot(principal.position);
    const float room =
        std::min(reach_along(object, axis) - along, reach_along(object, -axis) + along);
    spread.col(index) = axis * std::min(max_center_offset, room / 3);
  }
  return spread;
}

/// A basis point set (Prokudin et al. 2019): the points fill a ball of 0.2 m evenly.
std::vector<float> shape_code(const Object& object) {
  constexpr int count = 128;
  std::vector<float> code(count);
  for (int index = 0; index < count; ++index) {
    const float radius = 0.2F * std::cbrt((static_cast<float>(index * 49 % count) + 0.5F) / count);
    code[index] = std::abs(distance(object, radius * spread_direction(index, count)).distance);
  }
  return code;
}

std::vector<Demo> load(const Env::Context& context) {
  std::vector<Path> files;
  for (const std::string& name : context.options.texts("demos")) {
    for (const Path& file : find_demos(context.catalog, name)) files.push_back(file);
  }
  if (files.empty() || files.size() > max_demos)
    context.options.fail("demos",
                         fmt::format("needs from 1 to {} demos, not {}", max_demos, files.size()));
  return load_demos(context.catalog, files, context.progress);
}

}  // namespace

float Clip::angle(const Quat& one, const Quat& other) const {
  if (!symmetry_axis) return one.angularDistance(other);
  return std::acos(std::clamp((one * *symmetry_axis).dot(other * *symmetry_axis), -1.F, 1.F));
}

Vec3 Clip::draw_center_offset(Random& random) const {
  constexpr int max_draws = 20;
  constexpr float least_margin = 0.002F;  // m
  for (int draw = 0; draw < max_draws; ++draw) {
    Vec3 offset = center_spread * random.in_cube(1);
    if (footing.margin(scene.objects[workcell::object].inertia.center + offset) > least_margin)
      return offset;
  }
  return Vec3::Zero();
}

std::vector<Clip> prepare_clips(const Env::Context& context, DemoCheck check, bool with_keypoints) {
  workcell::Robots robots(context.catalog, context.options.text("robot", "auto"));
  const std::vector<Demo> demos = load(context);
  std::vector<Clip> clips;
  for (const Demo& demo : demos) {
    check(demo);
    const Scene scene = workcell::make_scene(robots.for_demo(demo), demo.object);
    const auto namesakes =
        std::ranges::count(std::span(demos).first(clips.size()), demo.name, &Demo::name);
    clips.push_back({namesakes == 0 ? demo.name : fmt::format("{} ({})", demo.name, namesakes + 1),
                     scene, Anatomy(scene.robot)});
  }

  std::mutex progress_lock;
  int done = 0;
  const int count = static_cast<int>(clips.size());
  parallel_for(count, [&](int index) {
    Clip& clip = clips[index];
    const Object& object = clip.scene.objects[workcell::object];
    clip.symmetry_axis = find_symmetry(object);
    clip.center_spread = center_spread(object);
    clip.footing = Footing(object, demos[index].frames.front().object.orientation);
    clip.shape_code = shape_code(object);
    const auto retargeter = context.catalog.make<Retargeter>("two_stage", {clip.scene});
    const Reference reference = retargeter->retarget(demos[index]);
    workcell::frame_view(clip.scene, reference.joints, reference.object);
    Random random = Random(context.training ? 1 : 2).fork(index);
    const int copies =
        std::clamp(frame_budget / (count * reference.frames()), fewest_tracks, most_tracks);
    for (int copy = 0; copy < copies; ++copy)
      clip.tracks.emplace_back(clip.scene, clip.anatomy, retargeter->augment(reference, random),
                               with_keypoints);
    const std::scoped_lock lock(progress_lock);
    context.progress.update("retargeting", static_cast<double>(++done) / count);
  });
  return clips;
}

}  // namespace deft::tracking
