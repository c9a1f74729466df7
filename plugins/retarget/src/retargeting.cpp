#include <fmt/format.h>

#include <deft/error.hpp>
#include <deft/kinematics.hpp>
#include <deft/services/mesh_tensors.hpp>
#include <deft/services/reference.hpp>
#include <deft/services/retargeting.hpp>

namespace deft {
namespace {

constexpr const char* reference_format = "deft.reference";
constexpr const char* reference_file_name = "reference.safetensors";
constexpr int pose_values = 7;

Json describe_quality(const Reference& reference) {
  return {{"frames", reference.frames()},
          {"fingertip_error_m", reference.quality.fingertip_error},
          {"wrist_error_m", reference.quality.wrist_error},
          {"penetration_m", reference.quality.penetration},
          {"slowdown", reference.quality.slowdown}};
}

Tensor tensor_of(const Matrix& matrix) {
  return {{matrix.rows(), matrix.cols()}, {matrix.data(), matrix.data() + matrix.size()}};
}

/// A mesh that is only drawn.
Object drawn_object(const TensorFile& file, const std::string& name) {
  auto solid = std::make_shared<Solid>(get_mesh(file, name));
  if (solid->surface.vertices.empty()) return {.name = name};
  solid->hulls = {solid->surface.vertices};
  return {.name = name, .solid = solid};
}

void write_reference(const Path& path, const Demo& demo, const Scene& scene, const Json& cell,
                     const Reference& reference) {
  TensorFile file{.format = reference_format,
                  .description = {{"demo", demo.name},
                                  {"robot", scene.robot.name},
                                  {"joints", names_of(scene.robot.joints)},
                                  {"frames_per_second", demo_rate},
                                  {"quality", describe_quality(reference)}}};
  if (!cell.is_null()) file.description["workcell"] = cell;
  const Matrix& joints = reference.joints;
  file.tensors["joints"] = tensor_of(joints);
  file.tensors["holding"] = tensor_of(reference.holding);
  Tensor& poses = file.tensors["object.poses"] = {{joints.rows(), pose_values}, {}};
  for (const auto& [at, turn] : reference.object)
    poses.values.insert(poses.values.end(),
                        {at.x(), at.y(), at.z(), turn.w(), turn.x(), turn.y(), turn.z()});
  put_mesh(file, "object", surface_of(demo.object));
  Object fixtures;
  for (std::size_t index = 0; index < demo.fixtures.size(); ++index) {
    for (const Shape& shape : demo.fixtures[index].shapes)
      fixtures.shapes.push_back(shape.moved(reference.fixtures[index]));
  }
  if (!fixtures.shapes.empty()) put_mesh(file, "fixtures", surface_of(fixtures));
  file.write(path);
}

/// The workcell's options, such that they can be read from any folder; null if there are none.
Json stored_workcell(const Options& options) {
  Json cell = options.json().value("workcell", Json());
  if (cell.contains("arm") && names_robot_file(cell["arm"]))
    cell["arm"] =
        std::filesystem::absolute(cell["arm"].get<std::string>()).lexically_normal().string();
  return cell;
}

}  // namespace

Json retarget(const Catalog& catalog, const RetargetSettings& settings) {
  if (settings.augment < 0 || settings.augment > max_augmentations) {
    throw InputError(fmt::format("the number of augmentations must be from 0 to {}, not {}",
                                 max_augmentations, settings.augment));
  }
  check_new_folder(settings.out);
  const std::vector<Path> files = find_demos(catalog, settings.demo);
  if (files.size() > 1)
    throw InputError(
        fmt::format("{}: holds {} demos; name one of them", settings.demo, files.size()));

  const Stopwatch loading;
  Options options;
  options.set(settings.settings);
  workcell::Workcells cells(catalog, settings.robot, options);
  const Demo demo = cells.load_demos(files, settings.progress).front();
  const Scene scene = workcell::make_scene(*cells.for_demo(demo), demo.object, demo.fixtures);
  const double loading_seconds = loading.seconds();
  const Stopwatch solving;
  const auto retargeter = catalog.make<Retargeter>("two_stage", {scene, options});
  options.reject_unknown();
  const Reference reference = retargeter->retarget(demo);
  Json report = {{"demo", demo.name}, {"robot", scene.robot.name}, {"out", settings.out.string()}};
  report.update(describe_quality(reference));
  report.update({{"demo_frames", demo.frames.size()},
                 {"augmentations", settings.augment},
                 {"mirrored", demo.mirrored},
                 {"repairs", demo.repairs},
                 {"loading_seconds", loading_seconds},
                 {"seconds", solving.seconds()}});
  const Json cell = stored_workcell(options);
  if (!cell.is_null()) report["workcell"] = cell;

  make_folder(settings.out);
  write_reference(settings.out / reference_file_name, demo, scene, cell, reference);
  Random random(settings.seed);
  for (int number = 1; number <= settings.augment; ++number) {
    write_reference(settings.out / fmt::format("reference-{}.safetensors", number), demo, scene,
                    cell, retargeter->augment(reference, random));
    settings.progress.update("augmenting", static_cast<double>(number) / settings.augment);
  }
  Json stored = {{"version", 1}};
  stored.update(report);
  write_json(settings.out / "report.json", stored);
  return report;
}

bool is_reference(const Path& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent)
             ? TensorFile::read(path, "").format == reference_format
             : std::filesystem::exists(path / reference_file_name, absent);
}

Json play_reference(const Catalog& catalog, const Path& path, const PlaybackSettings& settings) {
  const TensorFile file = TensorFile::read(
      std::filesystem::is_directory(path) ? path / reference_file_name : path, reference_format);
  if (!settings.forces.empty() || !settings.plot.empty())
    throw InputError(file.source + ": a reference has no forces; play a policy to get them");
  const Json robot = file.description.value("robot", Json());
  if (!robot.is_string()) throw InputError(file.source + ": its description names no robot");
  std::vector<Object> fixtures;
  if (file.tensors.contains("fixtures.vertices"))
    fixtures.push_back(drawn_object(file, "fixtures"));
  const Options options(Json{{"workcell", file.description.value("workcell", Json::object())}},
                        file.source);
  Scene scene = workcell::make_scene(make_workcell(catalog, robot, options),
                                     drawn_object(file, "object"), fixtures);
  if (!fixtures.empty()) scene.objects.back().pose = {};  // They are stored in the world.
  const Tensor& stored = file.at("joints", {-1, std::ssize(scene.robot.joints)});
  const std::int64_t frames = stored.shape[0];
  if (frames == 0 || scene.robot.hands.empty())
    throw InputError(file.source + ": it has no frames, or no hand");
  const Matrix joints = Eigen::Map<const Matrix>(stored.values.data(), frames, stored.shape[1]);
  const Tensor& poses = file.at("object.poses", {frames, pose_values});

  Recording recording;
  std::vector<Pose> object_path;
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    const float* pose = &poses.values[pose_values * frame];
    object_path.push_back({Vec3(pose), Quat(pose[3], pose[4], pose[5], pose[6]).normalized()});
    const float seconds = static_cast<float>(frame) / demo_rate;
    if (seconds > settings.seconds) continue;
    State& state = recording.states.emplace_back(scene);
    std::ranges::copy(joints.row(frame), state.joint_positions.begin());
    state.objects[workcell::object].pose = object_path.back();
    update_links(scene.robot, state);
    recording.captions.push_back(fmt::format("Reference    {:.1f} s", seconds));
  }
  workcell::frame_view(scene, joints, object_path);
  return {{"out", settings.film.out.string()},
          {"frames", film(catalog, scene, recording, settings.film, settings.progress)},
          {"seconds", static_cast<double>(recording.states.size()) / demo_rate}};
}

}  // namespace deft
