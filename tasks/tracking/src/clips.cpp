#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/services/holds.hpp>
#include <deft/solid.hpp>
#include <deft/threads.hpp>
#include <deft/tracking/clips.hpp>
#include <mutex>
#include <nlohmann/json.hpp>
#include <ranges>

#include "body_shapes.hpp"
#include "demo_checks.hpp"
#include "protocol.hpp"

namespace deft::tracking {
namespace {

constexpr std::size_t max_demos = 1024;
/// Augmented frames kept for all demos together, and the fewest and most copies of one demo.
constexpr int frame_budget = 40'000;
constexpr int fewest_tracks = 8;
constexpr int most_tracks = 128;
/// Every grasp is closed more slowly than a person's, which alone stays under this.
constexpr float notable_slowdown = 1.5F;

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

/// Dex-X's range, unless a mass is stated; that is then the middle of the range.
Bounds mass_range(std::optional<float> stated) {
  constexpr double spread = 0.5;  // Wide enough that a policy cannot count on the exact weight.
  return stated ? Bounds{(1 - spread) * *stated, (1 + spread) * *stated} : Bounds{0.01, 0.15};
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

/// Makes the hand that comes to the object first the demo's first.
void order_hands(Demo& demo) {
  if (demo.hand_count() == 1) return;
  const auto arrival = [&](int hand) {
    const std::vector<Hold> holds = find_holds(demo, hand);
    return holds.empty() ? std::numeric_limits<int>::max() : holds.front().first;
  };
  if (arrival(0) <= arrival(1)) return;
  demo.left = !demo.left;
  for (DemoFrame& frame : demo.frames) {
    if (frame.second_hand) std::swap(frame.hand, *frame.second_hand);
  }
}

/// The object is the scene's one free body. The others, which stand still, join the fixtures.
void list_bodies(Clip& clip) {
  Demo& demo = clip.demo;
  clip.bodies = {{"object", workcell::object}};
  for (int body = 1; body < demo.body_count(); ++body) {
    clip.bodies.push_back(
        {demo.body(body).name, workcell::first_fixture + static_cast<int>(demo.fixtures.size())});
    Object& fixture = demo.fixtures.emplace_back(demo.body(body));
    fixture.fixed = true;
    fixture.pose = demo.frames.front().body(body);
  }
}

void add_augmentation(Clip& clip, const Reference& reference, bool with_keypoints) {
  Augmentation& added =
      clip.augmentations.emplace_back(Augmentation{{}, reference.fixtures, {reference.object}});
  for (const TrackedBody& body : std::span(clip.bodies).subspan(1))
    added.paths.push_back({reference.fixtures[body.object - workcell::first_fixture]});
  for (const auto [hand, limb] : std::views::enumerate(clip.limbs)) {
    Track& track = added.tracks.emplace_back(clip.scene, limb, hand, reference, with_keypoints);
    if (clip.motion == Motion::any)
      track.measure_opposition(static_cast<int>(limb.hand.fingers.size()));
  }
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

float TrackedBody::angle(const Quat& one, const Quat& other) const {
  if (!symmetry_axis) return one.angularDistance(other);
  return std::acos(std::clamp((one * *symmetry_axis).dot(other * *symmetry_axis), -1.F, 1.F));
}

Vec3 Clip::draw_center_offset(Random& random) const {
  constexpr int max_draws = 20;
  constexpr float least_margin = 0.002F;  // m
  for (int draw = 0; draw < max_draws; ++draw) {
    Vec3 offset = center_spread * random.in_cube(1);
    if (support_polygon.margin(object().inertia.center + offset) > least_margin) return offset;
  }
  return Vec3::Zero();
}

std::vector<Clip> prepare_clips(const Env::Context& context, const TaskSpec& spec) {
  workcell::Workcells cells(context.catalog, context.options);
  const ProtocolTerms protocol(context);
  int hands = spec.hands;
  const std::vector<Demo> demos =
      cells.load_demos(demo_files(context, spec.task), context.progress, [&](const Demo& demo) {
        if (hands == 0) hands = demo.hand_count();
        screen_demo(demo, spec, hands);
      });
  std::vector<Clip> clips;
  for (const Demo& demo : demos) {
    const auto namesakes =
        std::ranges::count(std::span(demos).first(clips.size()), demo.name, &Demo::name);
    Clip& clip = clips.emplace_back(Clip{
        namesakes == 0 ? demo.name : fmt::format("{} ({})", demo.name, namesakes + 1), demo, {}});
    clip.motion = spec.motion;
    if (spec.motion == Motion::pick_up) {
      require_pick_up(clip);
    } else {
      clip.needs_grasp = lifts(demo) && !demo.starts_in_hand;
      order_hands(clip.demo);
    }
    list_bodies(clip);
    clip.cell = cells.for_demo(demo);
    clip.scene = workcell::make_scene(*clip.cell, demo.object, clip.demo.fixtures);
    clip.max_misplacement = protocol.misplacement;
    clip.masses = mass_range(protocol.object_mass ? protocol.object_mass : demo.stated_mass);
    set_damping(context.options.section("damping"), clip.scene.robot);
    for (const workcell::Limb& limb : workcell::limbs_of(clip.scene.robot, clip.demo.left))
      clip.limbs.emplace_back(limb);
  }

  std::mutex progress_lock;
  int done = 0;
  const int count = static_cast<int>(clips.size());
  parallel_for(count, [&](int index) {
    Clip& clip = clips[index];
    const auto retargeter = context.catalog.make<Retargeter>(
        "two_stage",
        {clip.scene, Options(Json{{"grasp", spec.grasp},
                                  {"holds", spec.motion == Motion::any ? "contact" : "carry"}})});
    const Reference& reference = clip.reference = retargeter->retarget(clip.demo);
    workcell::frame_view(clip.scene, reference.joints, reference.object);
    // Odd for training and even for evaluation, so that no two seeds make them meet.
    Random random = Random(2 * context.seed + (context.training ? 1 : 2)).fork(index);
    const int copies =
        std::clamp(frame_budget / (count * reference.frames()), fewest_tracks, most_tracks);
    for (int copy = 0; copy < copies; ++copy)
      add_augmentation(clip, retargeter->augment(reference, random), spec.with_keypoints);
    while (clip.lift_frame < clip.track().last() && !clip.track()[clip.lift_frame].lifted)
      ++clip.lift_frame;
    if (protocol.object) substitute(clip, *protocol.object);
    describe_bodies(clip);
    const std::scoped_lock lock(progress_lock);
    context.progress.update("retargeting", static_cast<double>(++done) / count);
  });
  for (const Clip& clip : clips) {
    const float slowdown = clip.reference.quality.slowdown;
    if (slowdown < notable_slowdown) continue;
    context.progress.note(
        fmt::format("{}: retargeting slowed it {:.1f} times, to keep within the robot's speeds",
                    clip.demo.source.string(), slowdown));
  }
  return clips;
}

}  // namespace deft::tracking
