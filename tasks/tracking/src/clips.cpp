#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/solid.hpp>
#include <deft/threads.hpp>
#include <deft/tracking/clips.hpp>
#include <mutex>
#include <nlohmann/json.hpp>

#include "protocol.hpp"

namespace deft::tracking {
namespace {

constexpr std::size_t max_demos = 1024;
constexpr float max_center_offset = 0.02F;  // m; Dex-X's.
/// Augmented frames kept for all demos together, and the fewest and most copies of one demo.
constexpr int frame_budget = 40'000;
constexpr int fewest_tracks = 8;
constexpr int most_tracks = 128;
/// Every grasp is closed more slowly than a person's, which alone stays under this.
constexpr float notable_slowdown = 1.5F;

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

std::vector<Path> demo_files(const Env::Context& context, const std::string& task) {
  const std::vector<std::string> names =
      context.options.has("demos")
          ? context.options.texts("demos")
          : std::vector{(context.catalog.data_directory(Env::kind, task) / "demos").string()};
  std::vector<Path> files;
  for (const std::string& name : names) {
    for (const Path& file : find_demos(context.catalog, name)) files.push_back(file);
  }
  if (files.empty() || files.size() > max_demos)
    context.options.fail("demos",
                         fmt::format("needs from 1 to {} demos, not {}", max_demos, files.size()));
  return files;
}

void require_hands_and_object(const Demo& demo, int hands) {
  const auto refusal = [&](const char* cause) {
    return InputError(demo.source.string() + ": " + cause);
  };
  if (demo.hand_count() != hands) {
    throw refusal(demo.hand_count() == 1 ? "it has one hand, and this task needs two"
                                         : "it has two hands, and this task takes one");
  }
  if (!demo.has_object())
    throw refusal("it has no object, so it can be retargeted and played but not learnt");
}

/// Dex-X's range, unless a mass is stated; that is then the middle of the range.
Bounds mass_range(std::optional<float> stated) {
  constexpr double spread = 0.5;  // Wide enough that a policy cannot count on the exact weight.
  return stated ? Bounds{(1 - spread) * *stated, (1 + spread) * *stated} : Bounds{0.01, 0.15};
}

/// A demo that barely lifts its object could never pass the Grasp stage.
void require_lift(const Clip& clip) {
  constexpr float lift = least_lift + 0.01F;
  float highest = 0;
  for (const DemoFrame& frame : clip.demo.frames)
    highest = std::max(highest, lowest_point(clip.demo.object, frame.object));
  if (highest < lift) {
    clip.refuse(fmt::format(
        "not a pick-up: the object rises {:.0f} mm off the table, and {:.0f} is the least",
        1000 * highest, 1000 * lift));
  }
}

void describe_object(Clip& clip) {
  const Object& object = clip.object();
  clip.symmetry_axis = find_symmetry(object);
  clip.center_spread = center_spread(object);
  if (!clip.demo.starts_in_hand)
    clip.footing = Footing(object, clip.demo.frames.front().object.orientation);
  clip.shape_code = shape_code(object);
}

void substitute(Clip& clip, const Object& other) {
  Object& own = clip.scene.objects[workcell::object];
  const Pose start{Vec3::Zero(), clip.demo.frames.front().object.orientation};
  const Pose upright =
      start.inverse() * Pose{(lowest_point(own, start) - lowest_point(other, {})) * Vec3::UnitZ()};
  own.solid.reset();
  own.shapes.clear();
  for (const Shape& shape : other.shapes) own.shapes.push_back(shape.moved(upright));
  own.inertia = other.inertia.moved(upright);
}

/// The option "damping": kd by joint name, as `deft calibrate` finds it.
void set_damping(const Options& damping, Robot& robot) {
  for (Actuator& servo : robot.actuators) {
    const std::string& name = robot.joints[servo.joint].name;
    if (damping.has(name)) servo.kd = damping.number(name, 0, {0, 1e5});
    damping.ignore(name);
  }
}

void add_take(Clip& clip, const Reference& reference, bool with_keypoints) {
  Take& take = clip.takes.emplace_back(Take{{}, reference.fixtures});
  for (int hand = 0; const Anatomy& limb : clip.limbs)
    take.tracks.emplace_back(clip.object(), limb, hand++, reference, with_keypoints);
}

}  // namespace

void Clip::refuse(const std::string& cause) const {
  throw InputError(demo.source.string() + ": " + cause);
}

int Clip::fixture(const std::string& wanted) const {
  const auto found = std::ranges::find(demo.fixtures, wanted, &Object::name);
  if (found == demo.fixtures.end()) refuse("it has no fixture named \"" + wanted + "\"");
  return static_cast<int>(found - demo.fixtures.begin());
}

float Clip::angle(const Quat& one, const Quat& other) const {
  if (!symmetry_axis) return one.angularDistance(other);
  return std::acos(std::clamp((one * *symmetry_axis).dot(other * *symmetry_axis), -1.F, 1.F));
}

Vec3 Clip::draw_center_offset(Random& random) const {
  constexpr int max_draws = 20;
  constexpr float least_margin = 0.002F;  // m
  for (int draw = 0; draw < max_draws; ++draw) {
    Vec3 offset = center_spread * random.in_cube(1);
    if (footing.margin(object().inertia.center + offset) > least_margin) return offset;
  }
  return Vec3::Zero();
}

std::vector<Clip> prepare_clips(const Env::Context& context, const Preparation& preparation) {
  workcell::Robots robots(context.catalog, context.options.text("robot", "auto"));
  const ProtocolTerms protocol(context);
  const std::vector<Demo> demos = robots.load_demos(
      demo_files(context, preparation.task), context.progress,
      [&](const Demo& demo) { require_hands_and_object(demo, preparation.hands); });
  std::vector<Clip> clips;
  for (const Demo& demo : demos) {
    const auto namesakes =
        std::ranges::count(std::span(demos).first(clips.size()), demo.name, &Demo::name);
    Clip& clip = clips.emplace_back(Clip{
        namesakes == 0 ? demo.name : fmt::format("{} ({})", demo.name, namesakes + 1), demo, {}});
    require_lift(clip);
    clip.scene = workcell::make_scene(robots.for_demo(demo), demo.object, demo.fixtures);
    clip.max_misplacement = protocol.misplacement;
    clip.masses = mass_range(protocol.object_mass ? protocol.object_mass : demo.stated_mass);
    set_damping(context.options.section("damping"), clip.scene.robot);
    for (const workcell::Limb& limb : workcell::limbs_of(clip.scene.robot, demo.left))
      clip.limbs.emplace_back(limb);
  }

  std::mutex progress_lock;
  int done = 0;
  const int count = static_cast<int>(clips.size());
  parallel_for(count, [&](int index) {
    Clip& clip = clips[index];
    const auto retargeter = context.catalog.make<Retargeter>(
        "two_stage", {clip.scene, Options(Json{{"grasp", preparation.grasp}})});
    const Reference reference = retargeter->retarget(clip.demo);
    workcell::frame_view(clip.scene, reference.joints, reference.object);
    clip.slowdown = reference.quality.slowdown;
    // Odd for training and even for evaluation, so that no two seeds make them meet.
    Random random = Random(2 * context.seed + (context.training ? 1 : 2)).fork(index);
    const int copies =
        std::clamp(frame_budget / (count * reference.frames()), fewest_tracks, most_tracks);
    for (int copy = 0; copy < copies; ++copy)
      add_take(clip, retargeter->augment(reference, random), preparation.with_keypoints);
    while (clip.aloft < clip.track().last() && !clip.track()[clip.aloft].aloft) ++clip.aloft;
    if (protocol.object) substitute(clip, *protocol.object);
    describe_object(clip);
    const std::scoped_lock lock(progress_lock);
    context.progress.update("retargeting", static_cast<double>(++done) / count);
  });
  for (const Clip& clip : clips) {
    if (clip.slowdown < notable_slowdown) continue;
    context.progress.note(
        fmt::format("{}: retargeting slowed it {:.1f} times, to keep within the robot's speeds",
                    clip.demo.source.string(), clip.slowdown));
  }
  return clips;
}

}  // namespace deft::tracking
